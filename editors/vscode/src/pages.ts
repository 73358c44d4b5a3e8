// The rules' pages. They come from `cudalint explain`, so they match the installed program.

import { execFile } from 'node:child_process';
import * as path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';

const scheme = 'cudalint-rule';
const command = 'cudalint.explain';

export function linkToPage(diagnostic: vscode.Diagnostic): void {
  const rule = diagnostic.code;
  // `incomplete` marks what was not analysed, and is no rule.
  if (typeof rule === 'string' && rule !== 'incomplete') {
    const query = JSON.stringify([rule]);
    diagnostic.code = {
      value: rule,
      target: vscode.Uri.from({ scheme: 'command', path: command, query }),
    };
  }
}

/** Only the rules' pages are in the program, so a link to the rest of the manual becomes text. */
function withoutLinksToManual(page: string): string {
  return page.replace(/\[([^\]]*)\]\(\.\.\/([^)#]*)[^)]*\)/g, '$1 (`$2` in the manual)');
}

export function servePages(program: () => string | undefined): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      async provideTextDocumentContent(uri) {
        const file = program();
        if (file === undefined) {
          throw new Error('cudalint was not found');
        }
        const rule = path.posix.basename(uri.path, '.md');
        const { stdout } = await promisify(execFile)(file, ['explain', '--', rule]);
        return withoutLinksToManual(stdout);
      },
    }),
    vscode.commands.registerCommand(command, (rule: string) =>
      vscode.commands.executeCommand(
        'markdown.showPreviewToSide',
        vscode.Uri.from({ scheme, path: `/${rule}.md` }),
      ),
    ),
  );
}
