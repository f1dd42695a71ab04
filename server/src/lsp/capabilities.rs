//! What the client can do, and what the server offers.

use serde_json::{Value, json};
use tower_lsp::lsp_types::{ClientCapabilities, ServerCapabilities};

use super::positions::Encoding;
use crate::ide::highlight::Class;

pub(super) const APPLY: &str = "irlsp.server.apply";
pub(super) const SHOW_PREVIEW: &str = "irlsp.server.showPreview";
pub(super) const SHOW_OBSTACLE: &str = "irlsp.server.showObstacle";
pub(super) const SHOW_EXTRACT: &str = "irlsp.server.showExtract";
pub(super) const SHOW_DIFF: &str = "irlsp.server.showDiff";
pub(super) const SHOW_OUTPUT: &str = "irlsp.server.showOutput";
pub(super) const RUN_LINE: &str = "irlsp.server.runLine";
pub(super) const UPDATE_CHECKS: &str = "irlsp.server.updateChecks";
pub(super) const CHOOSE_PASS: &str = "irlsp.server.choosePass";
pub(super) const TRACE_LINE: &str = "irlsp.server.traceLine";
pub(super) const RUN: &str = "irlsp.server.run";
pub(super) const DEBUG: &str = "irlsp.server.debug";
pub(super) const CLEAR_RUN: &str = "irlsp.server.clearRun";
pub(super) const LOAD_PROFILE: &str = "irlsp.server.loadProfile";
pub(super) const PROVE: &str = "irlsp.server.prove";
pub(super) const STEP_THROUGH: &str = "irlsp.server.stepThrough";
#[rustfmt::skip]
const COMMANDS: [&str; 16] = [
    APPLY, SHOW_PREVIEW, SHOW_EXTRACT, SHOW_DIFF, SHOW_OUTPUT, RUN_LINE, TRACE_LINE, RUN, DEBUG, CLEAR_RUN, LOAD_PROFILE,
    PROVE, STEP_THROUGH, UPDATE_CHECKS, SHOW_OBSTACLE, CHOOSE_PASS,
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClientSupport {
    pub(super) encoding: Encoding,
    pub(super) related_information: bool,
    pub(super) diagnostic_tags: bool,
    pub(super) action_literals: bool,
    pub(super) preferred_actions: bool,
    pub(super) resolves_edits: bool,
    pub(super) disabled_actions: bool,
    pub(super) versioned_edits: bool,
    pub(super) show_document: bool,
    pub(super) progress: bool,
    pub(super) configuration: bool,
    pub(super) watches_files: bool,
    pub(super) watches_any_folder: bool,
    pub(super) refresh_hints: bool,
    pub(super) refresh_lenses: bool,
    /// A plugin carries out [`DEBUG`].
    pub(super) debugs: bool,
    /// Likewise [`STEP_THROUGH`].
    pub(super) steps_through: bool,
    pub(super) snippets: bool,
    pub(super) markdown_hover: bool,
    pub(super) markdown_completion: bool,
    pub(super) markdown_signature: bool,
    pub(super) parameter_offsets: bool,
    /// It takes more kinds than the protocol's first version has.
    pub(super) all_completion_kinds: bool,
    pub(super) all_symbol_kinds: bool,
    prepares_rename: bool,
    pub(super) nested_symbols: bool,
    pub(super) folding_limit: Option<usize>,
}

impl ClientSupport {
    pub(super) fn new(capabilities: &ClientCapabilities) -> Self {
        let all = json!(capabilities);
        let get = |path: &str| all.pointer(path).unwrap_or(&Value::Null);
        let has = |path: &str| !matches!(get(path), Value::Null | Value::Bool(false));
        let lists = |path: &str, wanted: &str| {
            get(path).as_array().is_some_and(|list| list.iter().any(|entry| entry == wanted))
        };
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            diagnostic_tags: has("/textDocument/publishDiagnostics/tagSupport"),
            preferred_actions: has("/textDocument/codeAction/isPreferredSupport"),
            watches_any_folder: has("/workspace/didChangeWatchedFiles/relativePatternSupport"),
            markdown_hover: lists("/textDocument/hover/contentFormat", "markdown"),
            markdown_completion: lists("/textDocument/completion/completionItem/documentationFormat", "markdown"),
            markdown_signature: lists(
                "/textDocument/signatureHelp/signatureInformation/documentationFormat",
                "markdown",
            ),
            parameter_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            all_completion_kinds: has("/textDocument/completion/completionItemKind/valueSet"),
            all_symbol_kinds: has("/textDocument/documentSymbol/symbolKind/valueSet"),
            prepares_rename: has("/textDocument/rename/prepareSupport"),
            action_literals: has("/textDocument/codeAction/codeActionLiteralSupport"),
            resolves_edits: has("/textDocument/codeAction/dataSupport")
                && lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            disabled_actions: has("/textDocument/codeAction/disabledSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            show_document: has("/window/showDocument/support"),
            progress: has("/window/workDoneProgress"),
            configuration: has("/workspace/configuration"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refresh_hints: has("/workspace/inlayHint/refreshSupport"),
            refresh_lenses: has("/workspace/codeLens/refreshSupport"),
            debugs: has("/experimental/irlspDebug"),
            steps_through: has("/experimental/irlspStepThrough"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            folding_limit: get("/textDocument/foldingRange/rangeLimit").as_u64().map(|limit| limit as usize),
        }
    }

    pub(super) fn server_capabilities(self) -> ServerCapabilities {
        const INCREMENTAL: u8 = 2;
        let legend = json!({ "tokenTypes": Class::NAMES, "tokenModifiers": ["declaration"] });
        let kinds = ["quickfix", "refactor.rewrite", "refactor.preview", "source"];
        let actions = json!({ "codeActionKinds": kinds, "resolveProvider": true });
        let capabilities = json!({
            "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": {} },
            "codeActionProvider": if self.action_literals { actions } else { true.into() },
            "codeLensProvider": { "resolveProvider": !self.refresh_lenses },
            "executeCommandProvider": { "commands": COMMANDS },
            "inlayHintProvider": true,
            "inlineValueProvider": true,
            "hoverProvider": true,
            "definitionProvider": true,
            "declarationProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "callHierarchyProvider": true,
            "foldingRangeProvider": true,
            "selectionRangeProvider": true,
            "semanticTokensProvider": { "legend": legend, "range": true, "full": true },
            "completionProvider": { "triggerCharacters": ["%", "@", "!", "#"] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "renameProvider": if self.prepares_rename { json!({ "prepareProvider": true }) } else { true.into() },
            "documentFormattingProvider": true,
            "documentRangeFormattingProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        serde_json::from_value(capabilities).expect("the capabilities follow the protocol")
    }
}
