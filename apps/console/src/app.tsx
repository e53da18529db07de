import type { ComponentChild } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { linkTo, useAddress, type Address } from './address.js';
import { signOut, useSession } from './api/session.js';
import { FleetPage, FleetPill } from './fleet/fleet-page.js';
import { KeyPage } from './keys/key-page.js';
import { KeysPage } from './keys/keys-page.js';
import { TenantPage, TenantsPage } from './keys/tenant-pages.js';
import { useLive, type Live } from './overview/live.js';
import { OverviewPage } from './overview/overview-page.js';
import { PlaygroundPage } from './playground/playground-page.js';
import { RequestPage } from './requests/request-page.js';
import { RequestsPage } from './requests/requests-page.js';
import { SignIn } from './sign-in.js';
import { Problem } from './ui/parts.js';
import { UsagePage } from './usage/usage-page.js';

type Page = (address: Address, live: Live) => ComponentChild;

const PAGES = new Map<string, readonly [title: string, page: Page]>([
  ['', ['Overview', ({ query }, live) => <OverviewPage live={live} query={query} />]],
  [
    'requests',
    [
      'Requests',
      ({ name, query }) => (name ? <RequestPage id={name} /> : <RequestsPage query={query} />),
    ],
  ],
  ['usage', ['Usage', ({ query }) => <UsagePage query={query} />]],
  [
    'keys',
    [
      'Keys',
      ({ name, query }) => (name ? <KeyPage key={name} name={name} /> : <KeysPage query={query} />),
    ],
  ],
  [
    'tenants',
    [
      'Tenants',
      ({ name, query }) =>
        name ? <TenantPage key={name} name={name} /> : <TenantsPage query={query} />,
    ],
  ],
  ['fleet', ['Fleet', (_, live) => <FleetPage live={live} />]],
  ['playground', ['Playground', (_, { overview }) => <PlaygroundPage overview={overview} />]],
]);

/** All that a page holds goes with its session, a caller's key in the playground too. */
export function App() {
  const { key, problem } = useSession();
  return key === undefined ? <SignIn problem={problem} /> : <Console key={key} />;
}

function Console() {
  const address = useAddress();
  const { live, problem } = useLive();
  const [title = 'No such page', page] = PAGES.get(address.page) ?? [];
  const main = useRef<HTMLElement>(null);
  const shown = useRef(address.page);

  useEffect(() => {
    document.title = `${address.name ?? title} · Seawall`;
    // The link that was followed may be gone, and the keyboard would start again from the top.
    const place = `${address.page}${address.name ?? ''}`;
    if (shown.current === place) return;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
    shown.current = place;
  }, [address.page, address.name, title]);

  return (
    <>
      <header class="masthead">
        <img src="console/logo.svg" alt="" width="30" height="30" />
        <b>Seawall</b>
        <nav aria-label="Pages">
          {[...PAGES].map(([name, [label]]) => (
            <a
              key={name}
              href={linkTo(name)}
              aria-current={name === address.page ? 'page' : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        {live && <FleetPill live={live} />}
        <button type="button" onClick={() => signOut()}>
          Sign out
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        <Problem isBanner>{problem}</Problem>
        {/* Pages wait for the first reading, so that a wrong key counts as one failed log-in. */}
        {live && (page?.(address, live) ?? <h1>{title}</h1>)}
      </main>
    </>
  );
}
