// code-server on the loopback address, with a profile of its own, seen through Chromium.

import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';

/** Only a failure takes this long. */
const patience = 300_000;

const settings = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

export function which(program: string): string {
  return execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim();
}

/**
 * Repeats an attempt until it passes, since the editor drops a key that comes before it is ready.
 * Each attempt may wait longer than the last.
 */
export async function eventually(
  attempt: (limit: { timeout: number }) => unknown,
  step = 3000,
): Promise<void> {
  const deadline = Date.now() + patience;
  for (let timeout = step; ; timeout += step) {
    try {
      await attempt({ timeout });
      return;
    } catch (failure) {
      if (Date.now() > deadline) {
        throw failure;
      }
      await sleep(200);
    }
  }
}

/** A click that ran out of time may still have had its effect, so only the wait has the limit. */
async function clickOnceReady(target: Locator, limit: { timeout: number }): Promise<void> {
  await target.click({ trial: true, ...limit });
  await target.click({ timeout: patience / 5 });
}

async function addressOf(
  server: ChildProcess & { stdout: NodeJS.ReadableStream },
): Promise<string> {
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (address !== undefined) {
      server.stdout.resume();
      return address;
    }
  }
  throw new Error('code-server ended before it listened');
}

export class Editor {
  /** The only folder on the editor's PATH, but for the project itself. */
  readonly bin: string;
  page!: Page;
  /** Its path is short, since it holds sockets. */
  private readonly home = fs.mkdtempSync(path.join(tmpdir(), 'cudalint-'));
  private server?: ChildProcess;
  private browser?: Browser;

  constructor() {
    this.bin = path.join(this.home, 'bin');
    fs.mkdirSync(this.bin);
    fs.symlinkSync(which('git'), path.join(this.bin, 'git'));
  }

  async start(vsix: string, project: string): Promise<void> {
    const program = which('code-server');
    const flags = ['--user-data-dir', this.home, '--extensions-dir', `${this.home}/extensions`];
    const password = randomUUID();
    const env = {
      HOME: this.home,
      TMPDIR: this.home,
      PATH: `.:${this.bin}`,
      PASSWORD: password,
      EXTENSIONS_GALLERY: '{}',
      // Or a login shell would set PATH.
      VSCODE_CLI: '1',
    };
    this.writeSettings('User', settings);
    this.writeSettings('Machine', {});
    execFileSync(program, [...flags, '--install-extension', vsix], { env, cwd: this.home });
    const server = spawn(
      program,
      [
        ...flags,
        '--bind-addr',
        '127.0.0.1:0',
        '--disable-telemetry',
        '--disable-update-check',
        '--disable-proxy',
      ],
      { env, cwd: project, detached: true, stdio: ['ignore', 'pipe', 'inherit'] },
    );
    this.server = server;
    const address = await addressOf(server);

    this.browser = await chromium.launch({
      executablePath: which('chromium'),
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--no-proxy-server',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
      timeout: patience,
    });
    this.page = await this.browser.newPage({
      viewport: { width: 1100, height: 800 },
      locale: 'en-US',
    });
    this.page.setDefaultTimeout(patience);
    await this.page.request.post(`${address}/login`, {
      form: { password },
      maxRedirects: 0,
      timeout: patience,
    });
    await this.page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
    await this.page.locator('.explorer-item').first().waitFor();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      const ended = once(this.server, 'exit');
      process.kill(-this.server.pid, 'SIGKILL');
      await ended;
    }
    fs.rmSync(this.home, { recursive: true, maxRetries: 10 });
  }

  writeSettings(owner: 'User' | 'Machine', values: object): void {
    fs.mkdirSync(path.join(this.home, owner), { recursive: true });
    fs.writeFileSync(path.join(this.home, owner, 'settings.json'), JSON.stringify(values));
  }

  /** Types into the editor's quick input, and takes the entry with that label. */
  private async pick(typed: string, label: string): Promise<void> {
    await eventually(async (limit) => {
      await this.page.keyboard.press('Escape');
      await this.page.keyboard.press('F1');
      const input = this.page.locator('.quick-input-widget');
      await input.locator('input[type=text]').fill(typed, limit);
      const entry = input.locator('.label-name').getByText(label, { exact: true }).first();
      await clickOnceReady(entry, limit);
    });
  }

  async run(command: string): Promise<void> {
    await this.pick(`>${command}`, command);
  }

  async open(file: string): Promise<void> {
    await this.pick(path.resolve(file), path.basename(file));
    await this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${file}"]`).waitFor();
  }

  /** Waits for a message, and presses one of its buttons. */
  async answer(text: string, name: string): Promise<void> {
    const message = this.page.locator('.notification-list-item', { hasText: text });
    const button = message.getByRole('button', { name }).first();
    await eventually(async (limit) => {
      if (!(await button.isVisible())) {
        await this.run('Notifications: Show Notifications');
      }
      await clickOnceReady(button, limit);
    });
  }

  /** A row of the Problems panel. */
  problem(text: string): Locator {
    return this.page.locator('.markers-panel .monaco-list-row').filter({ hasText: text });
  }

  /** Waits until `show` leads to a Markdown page with that heading, and closes it. */
  async expectPage(heading: string, show: () => Promise<void>): Promise<void> {
    const frame = this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    // A busy browser may leave a web view blank.
    await eventually(async (limit) => {
      try {
        await show();
        await frame.getByRole('heading', { name: heading, exact: true }).waitFor(limit);
      } finally {
        await this.run('View: Close All Editors');
      }
    }, 30_000);
  }
}
