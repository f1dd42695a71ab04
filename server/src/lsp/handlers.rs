//! Which function answers which message.

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::capabilities::ClientSupport;
use super::document::View;
use super::server::Server;
use super::{actions, editing, lenses, navigation, running, sources};
use crate::config::FILE_NAME;
use crate::host::threads::lock;

pub(super) fn service() -> (LspService<Server>, ClientSocket) {
    LspService::build(Server::new)
        .custom_method("irlsp/nativePreview", Server::native_preview)
        .custom_method("irlsp/passes", Server::list_passes)
        .custom_method("irlsp/runPass", Server::run_pass)
        .custom_method("irlsp/provePass", Server::prove_pass)
        .custom_method("irlsp/proveStep", Server::prove_step)
        .custom_method("irlsp/prove", Server::prove)
        .custom_method("irlsp/compare", Server::compare)
        .custom_method("irlsp/diff", Server::diff)
        .custom_method("irlsp/pipeline", Server::pipeline)
        .custom_method("irlsp/controlFlowGraph", Server::control_flow_graph)
        .custom_method("irlsp/launch", Server::launch)
        .custom_method("irlsp/extract", Server::extract)
        .custom_method("irlsp/documentKind", Server::document_kind)
        .custom_method("irlsp/settings", Server::settings_in_effect)
        .custom_method("irlsp/passLog", Server::pass_log)
        .custom_method("irlsp/passLogStep", Server::pass_log_step)
        .custom_method("irlsp/runOutput", Server::run_output)
        .custom_method("irlsp/fileFunctions", Server::file_functions)
        .custom_method("irlsp/excerpt", Server::excerpt)
        .custom_method("irlsp/findSourceLine", Server::find_source_line)
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress)
        .finish()
}

impl Server {
    async fn at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        work: impl FnOnce(&View, u32) -> T + Send + 'static,
    ) -> Result<T> {
        self.with_view(&place.text_document.uri, move |view, _| Ok(work(view, view.text.offset(place.position)))).await
    }

    async fn whole<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        work: impl FnOnce(&View) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        self.with_view(&document.uri, move |view, _| Ok(Some(work(view)))).await
    }

    /// For an `irlsp.toml` in the workspace's folders, or above them.
    fn settings_watchers(&self) -> Vec<Value> {
        let roots = lock(&self.roots);
        let above =
            roots.iter().flat_map(|root| root.ancestors().skip(1)).filter(|_| self.support().watches_any_folder);
        let above = above.filter_map(|folder| Url::from_file_path(folder).ok());
        let patterns = above.map(|folder| json!({ "baseUri": folder, "pattern": FILE_NAME }));
        let patterns = [json!(format!("**/{FILE_NAME}"))].into_iter().chain(patterns);
        patterns.map(|pattern| json!({ "globPattern": pattern })).collect()
    }
}

fn folders(folders: Vec<WorkspaceFolder>) -> impl Iterator<Item = std::path::PathBuf> {
    folders.into_iter().filter_map(|folder| folder.uri.to_file_path().ok())
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let support = *self.support.get_or_init(|| ClientSupport::new(&params.capabilities));
        let root =
            params.root_uri.filter(|_| params.workspace_folders.is_none()).and_then(|uri| uri.to_file_path().ok());
        *lock(&self.roots) = folders(params.workspace_folders.unwrap_or_default()).chain(root).collect();
        self.settings.set_from_editor(params.initialization_options.unwrap_or_default());
        let server_info =
            Some(ServerInfo { name: "irlsp".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) });
        Ok(InitializeResult { capabilities: support.server_capabilities(), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.pull_editor_settings().await;
        self.reconfigure();
        if self.support().watches_files {
            let register_options = Some(json!({ "watchers": self.settings_watchers() }));
            let watch = Registration {
                id: FILE_NAME.to_owned(),
                method: "workspace/didChangeWatchedFiles".to_owned(),
                register_options,
            };
            self.ask(|client| async move { client.register_capability(vec![watch]).await }).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Ok(document) = self.document(&params.text_document.uri) {
            document.change(params.text_document.version, params.content_changes);
            self.publish(document);
        }
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        // The client may watch no files, or not those of this document's folder.
        self.reconfigure();
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(params.text_document.uri).await;
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if params.settings.get("irlsp").is_some() || !self.support().configuration {
            self.settings.set_from_editor(params.settings);
        } else {
            self.pull_editor_settings().await;
        }
        self.reconfigure();
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.reconfigure();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (removed, mut roots) = (folders(params.event.removed).collect::<Vec<_>>(), lock(&self.roots));
        roots.retain(|root| !removed.contains(root));
        roots.extend(folders(params.event.added));
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (uri, support) = (params.text_document.uri.clone(), self.support());
        self.with_view(&uri, move |view, cancelled| Ok(Some(actions::code_actions(view, support, &params, cancelled))))
            .await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.resolve_action(action).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let support = self.support();
        self.whole(params.text_document, move |view| lenses::code_lenses(view, support)).await
    }

    async fn code_lens_resolve(&self, lens: CodeLens) -> Result<CodeLens> {
        self.resolve_lens(lens).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.run_command(params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        // An editor asks for the hints of what it shows, which is the only sign of where the reader is.
        if let Some(document) =
            self.document(&params.text_document.uri).ok().filter(|document| document.show(params.range))
        {
            self.publish(document);
        }
        self.with_view(&params.text_document.uri, move |view, cancelled| {
            Ok(Some(navigation::inlay_hints(view, params.range, cancelled)))
        })
        .await
    }

    async fn inline_value(&self, params: InlineValueParams) -> Result<Option<Vec<InlineValue>>> {
        let (range, stopped) = (params.range, params.context.stopped_location.start);
        self.whole(params.text_document, move |view| running::inline_values(view, range, stopped)).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let support = self.support();
        self.at(params.text_document_position_params, move |view, offset| navigation::hover(view, support, offset))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(Some(self.definitions(params.text_document_position_params).await?.into()))
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(Some(self.at(params.text_document_position_params, sources::frames).await??.into()))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.references_to(params.text_document_position, params.context.include_declaration).await.map(Some)
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(params.text_document_position_params, navigation::highlights).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let support = self.support();
        self.whole(params.text_document, move |view| navigation::document_symbols(view, support)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.workspace_symbols(params.query).await.map(Some)
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.at(params.text_document_position_params, navigation::call_root).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.at(navigation::place_of(params.item), navigation::incoming_calls).await.map(Some)
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.at(navigation::place_of(params.item), navigation::outgoing_calls).await.map(Some)
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        let limit = self.support().folding_limit;
        self.whole(params.text_document, move |view| navigation::folding_ranges(view, limit)).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.whole(params.text_document, move |view| {
            params.positions.iter().map(|&at| navigation::selection_range(view, at)).collect()
        })
        .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        Ok(self.whole(params.text_document, navigation::all_semantic_tokens).await?.flatten().map(Into::into))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.whole(params.text_document, move |view| {
            navigation::semantic_tokens(view, view.text.span(params.range)).into()
        })
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let support = self.support();
        self.at(params.text_document_position, move |view, offset| {
            Some(editing::completions(view, support, offset).into())
        })
        .await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let support = self.support();
        self.at(params.text_document_position_params, move |view, offset| {
            editing::signature_help(view, support, offset)
        })
        .await
    }

    async fn prepare_rename(&self, place: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.at(place, editing::prepare_rename).await?.map(Some)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.rename_at(params).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.format(&params.text_document.uri, None).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.format(&params.text_document.uri, Some(params.range)).await
    }
}
