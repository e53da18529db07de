import {
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type Node,
  type YAMLError,
} from 'yaml';
import { ConfigError, type Path, type Problem } from './problems.js';
import type { Variables } from './variables.js';

/** YAML would read these as part of a key or a value, and the error would point elsewhere. */
const PASTING_MISTAKES: readonly [RegExp, string][] = [
  [/^```/, 'This is a Markdown fence. Remove it, and the one that closes it.'],
  [
    /^[ -]*[\w.]+:\u00a0|^ *\u00a0[ \u00a0-]*[\w.]+:/,
    'A no-break space stands beside a key, as in text copied from a web page. Type a plain space.',
  ],
];
/** Leaving one of these out allows everything, which is not what emptying it means. */
const ALLOW_LISTS = ['routes', 'tools'];
/** The one way to say that a provider's key may be absent. Any other empty key is a mistake. */
const OPTIONAL_REFERENCE = /^\$\{[^{}]+:-\s*\}$/;
const DEEPEST_NESTING = 64;
const MOST_ALIASES = 10_000;

/** A config's YAML: its values, with variables filled in, and the line that each stands on. */
export class YamlSource {
  private readonly lines = new LineCounter();
  private readonly document: Document;
  private readonly text: string;

  constructor(saved: string) {
    // YAML counts a lone CR as a line break, but its parser does not.
    const text = (this.text = saved.replace(/\r\n?/g, '\n'));
    const pasted = PASTING_MISTAKES.flatMap(([pattern, message]) => {
      const line = text.split('\n').findIndex((content) => pattern.test(content)) + 1;
      return line > 0 ? { path: [], line, message } : [];
    });
    if (pasted.length > 0) throw new ConfigError(pasted);
    // Pretty errors quote the source, which may hold a key.
    const options = { lineCounter: this.lines, merge: true, prettyErrors: false };
    this.document = parseDocument(text, { ...options, logLevel: 'error' });
    const [error] = this.document.errors;
    if (error) throw new ConfigError([this.syntaxProblem(error)]);
  }

  values(variables: Variables): unknown {
    if (!this.document.contents) {
      throw new ConfigError([
        { path: [], message: 'The file is empty. It needs providers and routes.' },
      ]);
    }
    const problems: Problem[] = [];
    this.prepare(this.document.contents, [], variables, problems);
    if (problems.length > 0) throw this.errorFor(problems);
    try {
      return this.document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {};
    } catch {
      const message =
        'An alias (*name) has no anchor, or expands too far. Put quotes around a value that starts with *.';
      throw new ConfigError([{ path: [], message }]);
    }
  }

  /** Every value at or under `path`, whatever its key, or undefined if the file has no such part. */
  textsUnder(path: Path, variables: Variables): Set<string> | undefined {
    const part: unknown = this.document.getIn(path, true);
    if (!isNode(part)) return undefined;
    const texts = new Set<string>();
    const parts = new Set<Node>([part]);
    for (const node of parts) {
      visit(node, {
        Scalar: (_, { source = '' }) => void texts.add(variables.fillIn(source).trim()),
        Alias: (_, alias) => {
          const anchored = alias.resolve(this.document);
          if (anchored) parts.add(anchored);
        },
      });
    }
    return texts;
  }

  errorFor(problems: readonly Problem[]): ConfigError {
    return new ConfigError(
      problems.map((problem) => ({ ...problem, line: this.lineOf(problem.path) })),
    );
  }

  private prepare(node: unknown, path: Path, variables: Variables, problems: Problem[]): void {
    // A tool's JSON Schema needs its numbers and nulls. Elsewhere the text as typed is what counts:
    // a key of 007 or a model named 3.10 is no number.
    const keepsTypes = path[0] === 'tools' && path[2] === 'parameters' && path.length > 3;
    if (isCollection(node) && path.length > DEEPEST_NESTING) {
      const message = `It is nested more than ${DEEPEST_NESTING} levels deep. Flatten it.`;
      problems.push({ path: path.slice(0, 3), message });
    } else if (isMap(node)) {
      node.items = node.items.filter(
        ({ key, value }) => keepsTypes || !countsAsAbsent([...path, String(key)], value, variables),
      );
      for (const { key, value } of node.items) {
        this.prepare(value, [...path, String(key)], variables, problems);
      }
    } else if (isSeq(node)) {
      node.items.forEach((item, index) =>
        this.prepare(item, [...path, index], variables, problems),
      );
    } else if (isScalar(node) && node.tag?.startsWith('!')) {
      // Other tools name a variable by `!ENV NAME`, and YAML would drop the tag and keep the name.
      const message =
        'It starts with a YAML tag (!). Write ${NAME} for a variable, or put quotes around the text.';
      problems.push({ path, message });
    } else if (isScalar(node) && typeof node.value === 'string') {
      node.value = variables.fillIn(node.value, (message) => problems.push({ path, message }));
    } else if (isScalar(node) && !keepsTypes && node.value !== null) {
      node.value = node.source;
    }
  }

  /** The line of the key at `path`, or of the nearest one above it that exists. */
  private lineOf(path: Path): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
      node = isSeq(node) ? node.get(step, true) : pair?.value;
      const marker = pair?.key ?? node;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
    }
    return this.lines.linePos(offset).line;
  }

  private syntaxProblem(error: YAMLError): Problem {
    const { line } = this.lines.linePos(error.pos[0]);
    return { path: [], line, message: explain(error, this.text.split('\n')[line - 1] ?? '') };
  }
}

/** Mostly `key:` with nothing after it, as left by commenting a section's lines out. */
function countsAsAbsent(path: Path, node: unknown, variables: Variables): boolean {
  if (!isScalar(node)) return false;
  const [section, key] = [path[0], String(path.at(-1))];
  if (section === 'providers' && key === 'apiKey') {
    const typed = String(node.value);
    return OPTIONAL_REFERENCE.test(typed) && variables.fillIn(typed).trim() === '';
  }
  const isAllowList = ALLOW_LISTS.includes(key) || (section === 'auth' && key === 'keys');
  return node.value === null && !(path.length > 1 && isAllowList);
}

function explain(error: YAMLError, line: string): string {
  if (error.code === 'TAB_AS_INDENT') return 'A tab indents this line. Indent with spaces.';
  if (error.code === 'MULTIPLE_DOCS') return 'A second YAML document starts here. Remove the ---.';
  if (error.code === 'DUPLICATE_KEY') {
    const key = /(?<![\w.-])[\w.-]+(?=["']?:)/.exec(line)?.[0] ?? 'A key';
    return `${key}: A key stands twice in one section. Remove one, or merge the two.`;
  }
  if (/^[^{[]*[{[].*:\s+\$\{/.test(line)) return 'Inside { } or [ ], put quotes around ${VAR}.';
  const cause = error.code.toLowerCase().replaceAll('_', ' ');
  return `This is not valid YAML (${cause}). Check the indentation, brackets and quotes here and on the line above; put quotes around text that holds ": ".`;
}
