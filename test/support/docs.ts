import { readFileSync } from 'node:fs';

export const readProjectFile = (path: string) =>
  readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

/** The cells of each row of the first table under a heading. */
export function tableUnder(path: string, heading: string): string[][] {
  const [, section] = readProjectFile(path).split(new RegExp(`^#+ ${heading}$`, 'm'));
  const [table] = section.match(/(^\|.*\n)+/m);
  const rows = table.trim().split('\n').slice(2);
  return rows.map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

export function codeBlocks(path: string, language: string): string[] {
  const blocks = readProjectFile(path).matchAll(/^```(\w*)\n([^]*?)^```$/gm);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}
