import { linkTo } from '../address.js';
import { pathTo } from '../api/client.js';
import { useReading } from '../api/hooks.js';
import type { Call, RequestRecord } from '../api/types.js';
import { count, dollarsFor, duration, inWords, moment } from '../format.js';
import { Bar, Facts, Heading, Pill, Problem } from '../ui/parts.js';
import { OutcomePill } from './requests-page.js';

export function RequestPage({ id }: { id: string }) {
  const { data, problem } = useReading<RequestRecord>(pathTo('requests', id));
  return (
    <>
      <Heading title="Request">
        <code>{data?.id ?? id}</code>
      </Heading>
      <Problem>{problem}</Problem>
      {data && <Summary record={data} />}
      {data && <Timeline record={data} />}
    </>
  );
}

const dollarsOf = ({ calls }: RequestRecord) => dollarsFor(calls.map(({ costUsd }) => costUsd));

function Summary({ record }: { record: RequestRecord }) {
  const {
    key,
    inputTokens = 0,
    outputTokens = 0,
    firstTokenMs,
    durationMs = 0,
    costUsd = 0,
  } = record;
  const facts = {
    Outcome: <OutcomePill record={record} />,
    'The caller was told': record.message ?? record.error,
    Started: moment(record.startedAt),
    Route: record.route,
    'Answered by': record.model,
    Key: key && <a href={linkTo('keys', key)}>{key}</a>,
    Tenant: record.tenant,
    User: record.user,
    Tags: record.tags?.join(', '),
    "The caller's id": record.callerRequestId,
    'First token': firstTokenMs !== undefined && duration(firstTokenMs),
    Time: duration(durationMs),
    Tokens: `${count(inputTokens)} in, ${count(outputTokens)} out`,
    Cost: dollarsOf(record)(costUsd),
    API: record.api,
    Replica: record.replica,
  };
  return (
    <div class="card">
      <Facts facts={facts} />
    </div>
  );
}

export function Timeline({ record }: { record: RequestRecord }) {
  const { calls, fallbacks = [], durationMs = 0 } = record;
  const skipped = fallbacks.filter(({ model }) => !calls.some((call) => call.model === model));
  const totalMs = Math.max(1, durationMs);
  return (
    <section class="stack">
      <Heading level={2} title="Calls to providers">
        {calls.length > 0 ? `Over the request's ${duration(durationMs)}.` : 'There were none.'}
      </Heading>
      <ol class="stack timeline">
        {skipped.map(({ model, reason }) => (
          <li key={model} class="card row">
            <h3>{model}</h3>
            <Pill tone="quiet">Skipped: {inWords(reason)}</Pill>
          </li>
        ))}
        {calls
          .toSorted((a, b) => a.startMs - b.startMs)
          .map((call, index) => (
            <CallRow
              key={index}
              call={call}
              totalMs={totalMs}
              cost={dollarsOf(record)(call.costUsd)}
            />
          ))}
      </ol>
    </section>
  );
}

function CallRow({ call, totalMs, cost }: { call: Call; totalMs: number; cost: string }) {
  const { startMs, firstTokenMs, endMs, result, cause, error } = call;
  const tone = result === 'success' ? 'good' : result === 'cancelled' ? 'quiet' : 'bad';
  const facts = {
    Ran: `${duration(startMs)} to ${duration(endMs)}`,
    'First token': firstTokenMs !== undefined && `at ${duration(firstTokenMs)}`,
    Status: call.status ?? 'No reply',
    "The provider's id": call.providerRequestId,
    Cost: cost,
  };
  return (
    <li class="card stack" data-tone={tone}>
      <div class="row">
        <h3>
          {call.model} at {call.provider}
        </h3>
        <Pill tone={tone}>{cause ?? 'answered'}</Pill>
      </div>
      <Bar
        from={Math.min(0.99, startMs / totalMs)}
        to={Math.max(endMs / totalMs, startMs / totalMs + 0.01)}
        tone={tone}
      />
      {error && <blockquote>{error}</blockquote>}
      <Facts facts={facts} />
    </li>
  );
}
