import type { ComponentChildren } from 'preact';
import type { Tone } from '../tones.js';

interface Parent {
  readonly children?: ComponentChildren;
}

export function Pill({ tone, children }: Parent & { tone: Tone }) {
  return (
    <span class="pill" data-tone={tone}>
      {children}
    </span>
  );
}

/** Nothing, without a message. */
export function Problem({
  children,
  isBanner = false,
}: {
  children?: string | false;
  isBanner?: boolean;
}) {
  if (!children) return null;
  return (
    <p class={isBanner ? 'problem banner' : 'problem'} role="alert">
      {children}
    </p>
  );
}

/** `from` and `to` are shares of its width. */
export function Bar({ from = 0, to, tone }: { from?: number; to: number; tone: Tone }) {
  return (
    <span class="bar" data-tone={tone}>
      <i style={{ marginLeft: `${from * 100}%`, width: `${(Math.min(1, to) - from) * 100}%` }} />
    </span>
  );
}

export function Heading({ title, level = 1, children }: Parent & { title: string; level?: 1 | 2 }) {
  return (
    <div class="heading">
      {level === 1 ? <h1>{title}</h1> : <h2>{title}</h2>}
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }) {
  const given = Object.entries(facts).filter(
    ([, value]) => value !== undefined && value !== false && value !== '',
  );
  return (
    <dl class="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
