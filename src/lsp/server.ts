/** The language server: it turns the protocol's requests into questions for the checker. */
import { fileURLToPath, pathToFileURL } from 'node:url';
import debounce from 'lodash/debounce.js';
import groupBy from 'lodash/groupBy.js';
import * as lsp from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Diagnostic } from '../language/diagnostics.js';
import { format } from '../language/format/format-file.js';
import { analyse, folderOf, pathOf } from './analysis.js';
import { completionsAt, finished } from './completion.js';
import { type Cursor, meaningAt } from './symbols.js';

/** All keystrokes that arrive during a check are covered by a single further check. */
const SETTLE_MS = 5;

const CAPABILITIES: lsp.ServerCapabilities = {
  textDocumentSync: lsp.TextDocumentSyncKind.Incremental,
  completionProvider: { triggerCharacters: ['.'] },
  hoverProvider: true,
  definitionProvider: true,
  documentFormattingProvider: true,
};

const toProtocol = ({ line, column, endColumn, severity, code, message, advice }: Diagnostic): lsp.Diagnostic => ({
  range: lsp.Range.create(line - 1, column - 1, line - 1, endColumn - 1),
  severity: severity === 'error' ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning,
  source: 'netrule',
  code,
  message: `${message}\n${advice}`,
});

const isFile = ({ uri }: { uri: string }) => uri.startsWith('file:');

/** `extra` are the folders that each folder is checked with, besides the built-in rules. */
export function serve(connection: lsp.Connection, extra: readonly string[]): void {
  const documents = new lsp.TextDocuments(TextDocument);
  const onDisk = () => documents.all().filter(isFile);
  const texts = () => new Map(onDisk().map((each) => [fileURLToPath(each.uri), each.getText()]));
  // An editor may spell a path in its own way, and knows its documents by that spelling.
  const uriOf = (path: string) =>
    onDisk().find(({ uri }) => fileURLToPath(uri) === path)?.uri ?? pathToFileURL(path).href;

  /** By folder, the files that have diagnostics. */
  const marked = new Map<string, string[]>();
  const edited = new Set<string>();
  const publish = debounce(() => {
    for (const folder of edited) {
      try {
        const byFile = groupBy(analyse(folder, texts(), extra).diagnostics, ({ file }) => pathOf({ name: file }));
        const open = [...texts().keys()].filter((path) => folderOf(path) === folder);
        for (const path of new Set([...(marked.get(folder) ?? []), ...open, ...Object.keys(byFile)]))
          void connection.sendDiagnostics({ uri: uriOf(path), diagnostics: (byFile[path] ?? []).map(toProtocol) });
        marked.set(folder, Object.keys(byFile));
      } catch (error) {
        connection.window.showErrorMessage(`netrule: ${(error as Error).message}`);
      }
    }
    edited.clear();
  }, SETTLE_MS);
  const onEdit = ({ document }: { document: TextDocument }) => {
    if (isFile(document)) edited.add(folderOf(fileURLToPath(document.uri)));
    publish();
  };

  function cursorAt(
    { textDocument, position }: lsp.TextDocumentPositionParams,
    edit?: typeof finished,
  ): Cursor | undefined {
    const document = documents.get(textDocument.uri);
    if (!document || !isFile(document)) return undefined;
    const [path, offset, text] = [fileURLToPath(document.uri), document.offsetAt(position), document.getText()];
    const { draft } = analyse(folderOf(path), texts().set(path, edit?.(text, offset) ?? text), extra);
    const source = draft?.program.sources.findIndex((each) => pathOf(each) === path) ?? -1;
    return source < 0 ? undefined : { ...draft!, source, offset };
  }

  connection.onInitialize(() => ({ capabilities: CAPABILITIES, serverInfo: { name: 'netrule' } }));
  documents.onDidChangeContent(onEdit);
  documents.onDidClose(onEdit);
  connection.onCompletion((where) => {
    const cursor = cursorAt(where, finished);
    return cursor ? completionsAt(cursor) : [];
  });
  connection.onHover((where) => {
    const cursor = cursorAt(where);
    const about = cursor && meaningAt(cursor)?.about;
    return about && { contents: { kind: lsp.MarkupKind.Markdown, value: about.filter(Boolean).join('\n\n') } };
  });
  connection.onDefinition((where) => {
    const cursor = cursorAt(where);
    const site = cursor && meaningAt(cursor)?.site;
    if (!site) return undefined;
    const source = cursor.program.sources[site[0]]!;
    const target = TextDocument.create(uriOf(pathOf(source)), 'netrule', 0, source.text);
    return { uri: target.uri, range: { start: target.positionAt(site[1]), end: target.positionAt(site[2]) } };
  });
  connection.onDocumentFormatting(({ textDocument: { uri } }) => {
    const document = documents.get(uri);
    const newText =
      document && uri.endsWith('.rule') ? format({ name: uri, text: document.getText() }).text : undefined;
    if (!document || newText === undefined) return [];
    return [{ range: { start: document.positionAt(0), end: document.positionAt(Infinity) }, newText }];
  });
  documents.listen(connection);
  connection.listen();
}
