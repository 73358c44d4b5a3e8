// Finds the program, and never in the project: nothing here depends on the working directory.

import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findProgram(setting: string): string | undefined {
  const name = setting.startsWith('~/') ? path.join(homedir(), setting.slice(2)) : setting;
  const folders =
    name === path.basename(name) ? (process.env.PATH ?? '').split(path.delimiter) : [''];
  const candidates = folders.map((folder) => path.join(folder, name));
  return candidates.find((file) => path.isAbsolute(file) && isProgram(file));
}

/**
 * Starts the server and shuts it down, and throws what it says if that fails. The client would try
 * five times, and tell only of a lost connection.
 */
export function tryServer(command: string, args: string[], cwd?: string): Promise<void> {
  const shutdown = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'shutdown' });
  return new Promise((resolve, reject) => {
    const { stdin } = execFile(command, args, { cwd, timeout: 120_000 }, (failure, _, stderr) => {
      if (failure) {
        reject(new Error(stderr.trim() || failure.message));
      } else {
        resolve();
      }
    });
    // It may end before it reads.
    stdin?.on('error', () => undefined);
    stdin?.end(`Content-Length: ${String(shutdown.length)}\r\n\r\n${shutdown}`);
  });
}
