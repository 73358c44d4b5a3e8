// A user's first session, in the project of test/editors/vscode.test.
// Usage, in that project: node session.js VSIX

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Editor, eventually, which } from './editor';

/** Each has a refused architecture of its own, which tells its finding from the others. */
const buildFiles = {
  'cmake/CMakeLists.txt': 50,
  'shell/build.sh': 52,
  'image/Dockerfile': 53,
  'python/setup.py': 60,
  'autotools/configure.ac': 61,
  'meson/meson.build': 62,
  'bazel/BUILD': 70,
  'studio/app.vcxproj': 72,
  'cargo/build.rs': 30,
  'xmake/xmake.lua': 32,
  'wheel/pyproject.toml': 35,
  '.github/workflows/ci.yml': 37,
};

async function expectSaved(editor: Editor, file: string, text: RegExp): Promise<void> {
  await eventually(async () => {
    await editor.run('File: Save');
    assert.match(fs.readFileSync(file, 'utf8'), text);
  });
}

async function saysHowToInstall(editor: Editor): Promise<void> {
  const message = 'The program "cudalint" was not found';
  await editor.open('main.cu');
  await editor.answer(message, 'Set Path');
  await editor.page.locator('.settings-editor').getByText('A workspace cannot set this').waitFor();
  await editor.run('View: Close All Editors');
  await editor.expectPage('Installing', async () => {
    await editor.run('cudalint: Restart');
    await editor.answer(message, 'How to Install');
  });
}

async function findsProgramOnPath(editor: Editor): Promise<void> {
  fs.symlinkSync(which('cudalint'), path.join(editor.bin, 'cudalint'));
  await editor.run('cudalint: Restart');
  await editor.open('main.cu');
  await editor.run('Problems: Focus on Problems View');
  await editor.problem('launch-unchecked').waitFor();
}

async function linksToRulePage(editor: Editor): Promise<void> {
  await editor.expectPage('launch-unchecked', async () => {
    await editor.open('main.cu');
    await editor.problem('launch-unchecked').locator('a.monaco-link').click();
  });
}

async function appliesQuickFix(editor: Editor): Promise<void> {
  await editor.open('main.cu');
  await editor.page.locator('.view-line', { hasText: '<<<' }).getByText('scale').click();
  // A tooltip would take the menu's place.
  await editor.page.mouse.move(0, 0);
  await eventually(async (limit) => {
    await editor.page.keyboard.press('Escape');
    await editor.page.keyboard.press('Control+Period');
    await editor.page.locator('.action-widget .focused', { hasText: 'fix: ' }).waitFor(limit);
  });
  await editor.page.keyboard.press('Enter');
  await editor.problem('launch-unchecked').waitFor({ state: 'detached' });
  await expectSaved(editor, 'main.cu', />>>\(x\);\n {2}if \(.*cudaGetLastError\(\)/);
}

async function fixesAllInMakefile(editor: Editor): Promise<void> {
  await editor.open('Makefile');
  await editor.problem('arch-no-ptx').waitFor();
  await editor.problem('link-missing').waitFor();
  await eventually(async (limit) => {
    await editor.run('cudalint: Apply All Safe Fixes');
    await editor.problem('arch-no-ptx').waitFor({ state: 'detached', ...limit });
  });
  await expectSaved(editor, 'Makefile', /code=\S*compute_86[^]*-lcuda/);
}

async function lintsEveryBuildLanguage(editor: Editor): Promise<void> {
  for (const [file, arch] of Object.entries(buildFiles)) {
    console.log(`  ${file}`);
    await editor.run('View: Close All Editors');
    await editor.open(file);
    await editor
      .problem('arch-unsupported')
      .filter({ hasText: `sm_${String(arch)}` })
      .first()
      .waitFor();
  }
}

async function takesFlagsOnceTrusted(editor: Editor): Promise<void> {
  await editor.run('Workspaces: Manage Workspace Trust');
  await editor.page
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await editor.page
    .locator('.statusbar')
    .getByText('Restricted Mode')
    .waitFor({ state: 'detached' });
  await editor.run('View: Close All Editors');
  await editor.open('Makefile');
  await editor.problem('arch-hardcoded').waitFor();
}

async function takesOnlyAbsolutePath(editor: Editor): Promise<void> {
  fs.rmSync(path.join(editor.bin, 'cudalint'));
  editor.writeSettings('Machine', { 'cudalint.path': './cudalint' });
  await editor.answer('The program "./cudalint" was not found', 'Try Again');
  await editor.problem('arch-hardcoded').waitFor({ state: 'detached' });
  editor.writeSettings('Machine', { 'cudalint.path': which('cudalint') });
  await editor.problem('arch-hardcoded').waitFor();
}

async function fixesOnSave(editor: Editor): Promise<void> {
  editor.writeSettings('Machine', {
    'cudalint.path': which('cudalint'),
    'editor.codeActionsOnSave': { 'source.fixAll.cudalint': 'explicit' },
  });
  await expectSaved(editor, 'Makefile', /\?= /);
}

async function reportsWrongFlag(editor: Editor): Promise<void> {
  fs.writeFileSync('.vscode/settings.json', '{ "cudalint.arguments": ["--no-such-flag"] }');
  await editor.answer('no-such-flag', 'Open Settings');
}

async function main(vsix: string): Promise<void> {
  const editor = new Editor();
  try {
    await editor.start(vsix, process.cwd());
    await editor.page.locator('.statusbar').getByText('Restricted Mode').waitFor();
    for (const step of [
      saysHowToInstall,
      findsProgramOnPath,
      linksToRulePage,
      appliesQuickFix,
      fixesAllInMakefile,
      lintsEveryBuildLanguage,
      takesFlagsOnceTrusted,
      takesOnlyAbsolutePath,
      fixesOnSave,
      reportsWrongFlag,
    ]) {
      console.log(step.name);
      await step(editor);
    }
  } catch (failure) {
    await editor.page.screenshot({ path: `${process.cwd()}.png` });
    throw failure;
  } finally {
    await editor.stop();
  }
}

void main(process.argv[2] ?? '');
