//! What the client can do, and what the server offers.

use serde_json::{Value, json};
use tower_lsp::lsp_types::{ClientCapabilities, ServerCapabilities};

use super::commands;
use super::positions::Encoding;
use crate::ide::highlight::Class;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClientSupport {
    pub(super) encoding: Encoding,
    pub(super) related_information: bool,
    pub(super) action_literals: bool,
    pub(super) resolves_edits: bool,
    pub(super) disabled_actions: bool,
    pub(super) versioned_edits: bool,
    pub(super) show_document: bool,
    pub(super) progress: bool,
    pub(super) configuration: bool,
    pub(super) watches_files: bool,
    pub(super) refresh_hints: bool,
    pub(super) refresh_lenses: bool,
    pub(super) snippets: bool,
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
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            folding_limit: get("/textDocument/foldingRange/rangeLimit").as_u64().map(|limit| limit as usize),
        }
    }

    pub(super) fn server_capabilities(self) -> ServerCapabilities {
        const INCREMENTAL: u8 = 2;
        let legend = json!({ "tokenTypes": Class::NAMES, "tokenModifiers": ["declaration"] });
        let capabilities = json!({
            "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": {} },
            "codeActionProvider": {
                "codeActionKinds": ["quickfix", "refactor.rewrite", "refactor.preview", "source"],
                "resolveProvider": true,
            },
            "codeLensProvider": {},
            "executeCommandProvider": { "commands": commands::ALL },
            "inlayHintProvider": true,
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
            "renameProvider": { "prepareProvider": true },
            "documentFormattingProvider": true,
            "documentRangeFormattingProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        serde_json::from_value(capabilities).expect("the capabilities follow the protocol")
    }
}
