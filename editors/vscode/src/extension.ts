// Runs `cudalint lsp` from the time that the first source or build file is opened.

import * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';
import { documentSelector } from './documents';
import { linkToPage, servePages } from './pages';
import { findProgram, tryServer } from './program';

let client: LanguageClient | undefined;
let isWanted = false;
/** Restarts wait for each other, so that there is never a second server. */
let lastRestart = Promise.resolve();

function programSetting(): string {
  return vscode.workspace.getConfiguration('cudalint').get<string>('path') || 'cudalint';
}

/** Those of the machine that the project is on, since the path is among them. */
async function openSettings(): Promise<void> {
  const open = vscode.env.remoteName === undefined ? 'openSettings' : 'openRemoteSettings';
  await vscode.commands.executeCommand(`workbench.action.${open}`, { query: 'cudalint.' });
}

async function reportMissing(context: vscode.ExtensionContext): Promise<void> {
  const [help, locate, retry] = ['How to Install', 'Set Path', 'Try Again'];
  const choice = await vscode.window.showErrorMessage(
    `The program "${programSetting()}" was not found. Install cudalint from its tarball, Debian ` +
      'package or wheel, or set cudalint.path to its absolute path.',
    help,
    locate,
    retry,
  );
  if (choice === help) {
    const page = vscode.Uri.joinPath(context.extensionUri, 'out', 'install.md');
    await vscode.commands.executeCommand('markdown.showPreview', page);
  } else if (choice === locate) {
    await openSettings();
  } else if (choice === retry) {
    await vscode.commands.executeCommand('cudalint.restart');
  }
}

async function start(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const command = findProgram(programSetting());
  if (command === undefined) {
    void reportMissing(context);
    return;
  }
  const flags = vscode.workspace.getConfiguration('cudalint').get<string[]>('arguments', []);
  const args = ['lsp', ...flags];
  await tryServer(command, args, vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
  client = new LanguageClient(
    'cudalint',
    { command, args },
    {
      documentSelector,
      outputChannel: log,
      middleware: {
        handleDiagnostics(uri, diagnostics, next) {
          diagnostics.forEach(linkToPage);
          next(uri, diagnostics);
        },
      },
    },
  );
  await client.start();
}

/** Or the files would look clean. */
async function reportFailure(failure: unknown): Promise<void> {
  const reason = failure instanceof Error ? failure.message : String(failure);
  if (await vscode.window.showErrorMessage(`Nothing is linted. ${reason}`, 'Open Settings')) {
    await openSettings();
  }
}

async function stop(): Promise<void> {
  const old = client;
  client = undefined;
  // It objects if the server has ended already.
  await old?.dispose().catch(() => undefined);
}

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('cudalint', { log: true });
  const restart = (): void => {
    isWanted = true;
    lastRestart = lastRestart
      .then(stop)
      .then(() => start(context, log))
      .catch((failure: unknown) => void reportFailure(failure));
  };
  const startFor = (document: vscode.TextDocument): void => {
    if (!isWanted && vscode.languages.match(documentSelector, document) > 0) {
      restart();
    }
  };
  context.subscriptions.push(
    log,
    servePages(() => findProgram(programSetting())),
    vscode.commands.registerCommand('cudalint.restart', restart),
    vscode.commands.registerCommand('cudalint.fixAll', () =>
      vscode.commands.executeCommand('editor.action.sourceAction', {
        kind: 'source.fixAll.cudalint',
        apply: 'first',
      }),
    ),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (isWanted && change.affectsConfiguration('cudalint')) {
        restart();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export function deactivate(): Promise<void> {
  return lastRestart.then(stop);
}
