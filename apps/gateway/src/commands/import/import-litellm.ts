import { Document, isScalar, parseDocument, visit } from 'yaml';
import { ConfigError, parseConfig, readConfigText } from '#config';
import { VENDORS } from '#providers';
import { CommandError } from '../command-error.js';
import { Deployments } from './litellm-models.js';
import { routesOf } from './litellm-routes.js';
import { authOf, budgetOf, redisOf, retryOf, timeoutsOf } from './litellm-settings.js';
import { compact, Report } from './report.js';
import { Section } from './section.js';

const LONGEST_FLOW = 110;

const COMMENTS = new Map([
  ['redis', 'Replicas share their limits, breakers and keys here.'],
  [
    'auth',
    'The master key still calls models. Set SEAWALL_ADMIN_KEY for the console and `seawall keys`.',
  ],
  ['providers', 'One for each account.'],
  ['models', 'Only those with settings of their own. Prices are in USD a million tokens.'],
  [
    'routes',
    'One for each model_name. An inner list shares the load, and what follows it are the fallbacks.',
  ],
]);

/** For what is not carried over, by the end of its path. */
const ADVICE: readonly [RegExp, string][] = [
  [/database_url$/, 'Make the keys that its database holds anew, with `seawall keys create`.'],
  [/\.(?:aws_\w+|\w+_credentials)$/, "The cloud's default credentials are used."],
  [/\.api_version$/, 'It is not needed.'],
  [
    /drop_params$/,
    'Settings that a model does not take are always dropped, and named in x-seawall-dropped.',
  ],
  [/\.cache$/, 'A cache is set for each route.'],
  [/\.(?:max_budget|budget_duration)$/, 'A budget needs a day or a month as its period.'],
  [/guardrails$/, 'Write them as guards.'],
  [/^include$/, 'Join those files with this one, and import that.'],
  [/^environment_variables$/, 'Set them in the environment.'],
];

export async function importLitellm(path: string): Promise<void> {
  const { yaml, notes } = fromLitellm(await readConfigText(path));
  process.stdout.write(yaml);
  for (const note of notes) console.error(note);
}

export function fromLitellm(text: string): { yaml: string; notes: string[] } {
  const [file, report] = [new Section(valuesOf(text)), new Report(text)];
  const [router, litellm, general] = [
    file.section('router_settings'),
    file.section('litellm_settings'),
    file.section('general_settings'),
  ];
  const { all, providers, models } = new Deployments(file, report);
  if (all.length === 0) {
    throw new CommandError(
      ['The file has no model_list with a model that Seawall can serve.', ...report.notes].join(
        '\n',
      ),
    );
  }
  // The router's wins. Both are read, since the other is overridden and not dropped.
  const either = (ofRouter: string, ofLitellm = ofRouter) =>
    [router.number(ofRouter), litellm.number(ofLitellm)].find((value) => value !== undefined);
  const auth = authOf(general, report);
  if (!auth) {
    report.note(
      'general_settings.master_key',
      'There is none, so Seawall will listen on loopback only. Add auth.keys.',
    );
  }
  const yaml = printed({
    redis: redisOf([router, litellm.section('cache_params')], report),
    auth,
    global: compact({
      concurrency: general.number('global_max_parallel_requests'),
      spend: budgetOf(litellm),
    }),
    timeouts: timeoutsOf(either('timeout', 'request_timeout'), router.number('stream_timeout')),
    retry: retryOf(either('num_retries')),
    providers: providers.entries,
    models: models.size > 0 ? models : undefined,
    routes: routesOf(all, [router, litellm], report),
  });
  for (const path of file.unread()) {
    report.note(
      path,
      `Not carried over. ${ADVICE.find(([ending]) => ending.test(path))?.[1] ?? ''}`.trim(),
    );
  }
  for (const problem of problemsIn(yaml)) report.note('To mend in the new config', problem);
  return { yaml, notes: report.notes };
}

/** The parser's own message would quote the file. */
function valuesOf(text: string): unknown {
  const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new CommandError(`Line ${error.linePos?.[0].line ?? 1} is not valid YAML.`);
  try {
    return document.toJS({ maxAliasCount: 10_000 });
  } catch {
    throw new CommandError(
      'An alias (*name) has no anchor. Put quotes around a value that starts with *.',
    );
  }
}

/** Each entry on one line, as far as it fits. */
function printed(config: object): string {
  const document = new Document(config, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key }, path) {
      if (path.length > 2 || !isScalar(key)) return;
      const comment = COMMENTS.get(String(key.value));
      key.commentBefore = comment && ` ${comment}`;
      key.spaceBefore = true;
    },
    Collection(_, node, path) {
      // The document, its mapping and a section's pair lie above a section.
      node.flow = path.length > 3 && JSON.stringify(node).length < LONGEST_FLOW;
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true }).trimStart();
}

/** What `check` would say once each variable is set. */
function problemsIn(yaml: string): readonly string[] {
  let count = 0;
  const filled = yaml
    .replace(/(baseUrl: '?)\$\{\w+\}/g, '$1https://example.com')
    .replace(/url: .*/, 'url: redis://example.com')
    .replace(/(?<!\$)\$\{\w+\}/g, () => `value-${++count}`);
  try {
    parseConfig(filled, {}, VENDORS);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}
