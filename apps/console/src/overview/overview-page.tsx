import { go, type Query } from '../address.js';
import { Field, Form } from '../ui/form.js';
import { Heading } from '../ui/parts.js';
import { Guide } from './guide.js';
import type { Live } from './live.js';
import { RouteChain } from './route-chain.js';
import { Status } from './status.js';
import { TrafficCharts } from './traffic-charts.js';

/** More routes than this get a search, and go below the charts. */
const FEW_ROUTES = 5;

export function OverviewPage({ live, query: { search = '' } }: { live: Live; query: Query }) {
  const { routes, simulator, redis } = live.overview;
  const whose = redis === 'up' ? "the whole fleet's" : "this replica's own";
  const hasMany = routes.length > FEW_ROUTES;
  const isDemo = simulator.length > 0;
  const found = routes.filter(({ name, models }) =>
    [name, ...models].some((text) => text.toLowerCase().includes(search.toLowerCase())),
  );

  const traffic = (
    <section key="traffic" class="stack">
      <Heading level={2} title="Traffic">
        It is {whose}, for as long as this page has been in view.
      </Heading>
      <TrafficCharts live={live} />
    </section>
  );
  const chains = (
    <section key="routes" class="stack">
      <Heading level={2} title="Routes">
        A request goes to the first model that can answer. The breakers are {whose}.
      </Heading>
      {(hasMany || search) && (
        <Form
          key={search}
          label="Find a route"
          class="filters"
          onSubmit={(values) => go('', undefined, values)}
        >
          <Field label="Route or model" name="search" type="search" value={search} />
          <button>Find</button>
        </Form>
      )}
      {found.map((route, index) => (
        <RouteChain
          key={`${search} ${route.name}`}
          route={route}
          live={live}
          startsOpen={index === 0}
        />
      ))}
      {found.length === 0 && <p class="muted">No route matches.</p>}
    </section>
  );
  const status = <Status key="status" live={live} />;
  // In the demo the status goes below the switches, or it would move them from under the pointer.
  if (isDemo) return <>{[<Guide key="guide" live={live} />, chains, status, traffic]}</>;
  return <>{hasMany ? [status, traffic, chains] : [status, chains, traffic]}</>;
}
