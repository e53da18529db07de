// The settings beside `model_list`: https://docs.litellm.ai/docs/proxy/config_settings
import { compact, type Report } from './report.js';
import type { Section } from './section.js';

/** Seawall's own `timeouts.total`. */
const USUAL_TOTAL_SECONDS = 600;
const PERIODS = new Map([
  ['1d', 'day'],
  ['24h', 'day'],
  ['30d', 'month'],
  ['1mo', 'month'],
]);

/** LiteLLM's `timeout` is for one call, and its `stream_timeout` for a stream's first chunk. */
export function timeoutsOf(seconds: number | undefined, streamSeconds: number | undefined) {
  const spelt = (value: number | undefined) => (value ? `${value}s` : undefined);
  return compact({
    answer: spelt(seconds),
    firstToken: spelt(streamSeconds),
    total: seconds !== undefined && seconds > USUAL_TOTAL_SECONDS ? spelt(seconds) : undefined,
  });
}

export function retryOf(retries: number | undefined) {
  return retries === undefined ? undefined : { attempts: retries + 1 };
}

/** A budget over any other period stays unread, and so is reported. */
export function budgetOf(section: Section): string | undefined {
  const period = section.take('budget_duration', (value) => PERIODS.get(value as string));
  const usd = period && section.number('max_budget');
  return usd ? `${usd}/${period}` : undefined;
}

export function redisOf(sections: readonly Section[], report: Report): object | undefined {
  for (const section of sections) {
    const nameOf = (name: string) =>
      section.path.endsWith('cache_params') ? name : `redis_${name}`;
    const [url, host] = [section.text(nameOf('url')), section.text(nameOf('host'))];
    if (url) return { url: report.url(url, 'redis_url', section.pathOf(nameOf('url'))) };
    if (!host) continue;
    const [port = '6379', password] = [
      section.text(nameOf('port')),
      section.text(nameOf('password')),
    ];
    return compact({
      url: `redis://${report.url(host, 'redis_host', section.pathOf(nameOf('host')))}:${report.plain(port)}`,
      password:
        password && report.secret(password, 'redis_password', section.pathOf(nameOf('password'))),
      tls: section.take('ssl', (value) => value === true || undefined),
    });
  }
  return undefined;
}

/** LiteLLM's master key both calls models and administers. Here those are two keys. */
export function authOf(general: Section, report: Report): object | undefined {
  const master = general.text('master_key');
  if (!master) return undefined;
  const key = report.secret(master, 'litellm_master_key', general.pathOf('master_key'));
  return { adminKey: '${SEAWALL_ADMIN_KEY:-}', keys: [{ name: 'master', key }] };
}
