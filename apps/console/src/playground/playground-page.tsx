import { useEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '#overview';
import { linkTo } from '../address.js';
import { pathTo } from '../api/client.js';
import { useReading } from '../api/hooks.js';
import type { RequestRecord } from '../api/types.js';
import { dollars, duration, plural } from '../format.js';
import { Timeline } from '../requests/request-page.js';
import { Field, Form, type Values } from '../ui/form.js';
import { Heading, Pill } from '../ui/parts.js';
import { askPlayground, type Reply } from './ask.js';

export function PlaygroundPage({ overview: { routes, needsKey } }: { overview: Overview }) {
  const [reply, setReply] = useState<Reply>();
  const running = useRef<AbortController>(undefined);
  const stop = () => running.current?.abort();
  useEffect(() => stop, []);
  const names = routes.map(({ name }) => name);

  function ask(question: Values) {
    if (running.current) return;
    running.current = new AbortController();
    void askPlayground(question, running.current.signal, setReply).finally(
      () => (running.current = undefined),
    );
  }

  return (
    <>
      <Heading title="Playground">
        A real call to <code>/api/chat</code>: limits apply, and a real provider bills it.
      </Heading>
      <div class="columns">
        <Form label="Playground" class="card stack" onSubmit={ask}>
          <Field
            label="Route"
            name="route"
            value={names.includes('default') ? 'default' : names[0]}
            suggestions={names}
            required
          />
          {needsKey && <Field label="Caller key" name="key" type="password" />}
          <label>
            Message
            <textarea name="message" rows={5} required defaultValue="What does a seawall do?" />
          </label>
          <div class="row">
            <button class="primary">Send</button>
            <button type="button" onClick={stop}>
              Stop
            </button>
          </div>
        </Form>
        <div class="card stack reply" data-tone={reply?.tone}>
          <div class="stack" role="status">
            {reply ? (
              <Pill tone={reply.tone}>{reply.title}</Pill>
            ) : (
              <p class="muted">The answer appears here, with the model that gave it and why.</p>
            )}
            {reply?.notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </div>
          {reply?.text && <blockquote>{reply.text}</blockquote>}
        </div>
      </div>
      {reply?.requestId && <Outcome id={reply.requestId} />}
    </>
  );
}

function Outcome({ id }: { id: string }) {
  const { data } = useReading<RequestRecord>(pathTo('requests', id));
  if (!data) return null;
  const { durationMs = 0, calls, costUsd = 0, outcome } = data;
  return (
    <>
      <p class="muted">
        {duration(durationMs)} ·{' '}
        {outcome === 'cached' ? 'from the cache' : plural(calls.length, 'provider call')} ·{' '}
        {dollars(costUsd)} · <a href={linkTo('requests', id)}>Its record</a>
      </p>
      <Timeline record={data} />
    </>
  );
}
