import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { ADMIN_KEY, admin, ask, me, statusesOf, TEN_CENTS } from '../../e2e/company/stage.js';
import { startGateway, times, waitFor } from '../../support/index.js';
import { BROWSERS, named } from '../support/browser.js';
import { keepAsking, LONG_MODEL, MARKUP, startLargeCompany, useBrowser } from './stage.js';

const STATUS = named('Status');

describe.each(BROWSERS)(
  'the console of two replicas, 40 routes and 1,000 keys, in %s',
  (browser) => {
    const open = useBrowser(browser);
    let company, simulator, one, two;

    async function signedIn(address = '#/', replica = one) {
      const tab = await open(`${replica.opsUrl}/#key=${ADMIN_KEY}`);
      await tab.go(address);
      return tab;
    }
    const rowsOf = (tab, table) =>
      tab.page.$$eval(`table${named(table)} tr:has(td)`, (rows) =>
        rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
      );

    beforeAll(async () => {
      company = await startLargeCompany();
      ({ simulator } = company);
      [one, two] = company.fleet;
    });
    afterEach(() => company.heal());
    afterAll(() => Promise.all(company.fleet.map((replica) => replica.kill())));

    it("gives today's usage by model and key in whole figures, and its CSV", async () => {
      const tab = await signedIn('#/usage');
      await tab.see(/web\s+1,252[^]*\$2\.35[^]*Total\s+1,264/, 'table');
      await tab.press('Today');
      await tab.see(/Total\s+12\s/, 'table');
      const rows = await rowsOf(tab, 'Usage');
      expect([rows.length, rows[0], rows.at(-1).at(-1)]).toEqual([
        13,
        ['a', MARKUP, '1', '0', '0', '100', '$0.10'],
        '$1.20',
      ]);

      await tab.page.evaluate(
        'void (HTMLAnchorElement.prototype.click = function () { window.saved = this.download; }, URL.createObjectURL = (blob) => (window.blob = blob, "#"))',
      );
      await tab.press('Download CSV');
      expect(await waitFor(() => tab.page.evaluate('window.saved'))).toMatch(
        /^seawall-usage-.*\.csv$/,
      );
      expect(await tab.page.evaluate('blob.text()')).toContain('a,app-011,1,0,0,0,100,0.1\n');

      await tab.press('tenant');
      await tab.press('key');
      await tab.press('Show');
      await tab.see(/a\s+acme\s+12\s/, 'table');
      await tab.page.reload();
      await tab.see(/a\s+acme\s+12\s/, 'table');
    });

    it("says at one look what the other replica's callers meet, and leads to a failed call", async () => {
      const tab = await signedIn();
      await tab.see('on 40 routes', STATUS);
      simulator.script('a', { fault: 'overloaded' });
      const stop = keepAsking(company, 'key-7');
      await tab
        .see(
          /a at a\s+Breaker open\s+Why\s+overload \(503\)\. \w.*\s+Who is hit\s+app-007 of acme \(\d+ requests\), on default\s[^]*instead: b/,
          STATUS,
        )
        .finally(stop);
      await tab.press('See a failed call');
      await tab.see(/a at a\s+overload \(503\)[^]*Status\s+503[^]*b at b\s+answered/, '.timeline');
      await admin(one, 'POST breakers/a/reset');
    });

    it.each([
      ['wrong_key', /Key refused[^]*Replace the provider's key/],
      ['out_of_credit', /Out of credit[^]*Add credit/],
    ])('names the cause when a provider answers %s', async (fault, cause) => {
      const tab = await signedIn();
      simulator.script('a', { fault });
      await ask(two, 'web-key');
      await tab.see(cause, STATUS);
      await tab.press('Reset', named('a'));
      await waitFor(async () => !cause.test(await tab.text(STATUS)));
    });

    it('finds a route, and shows on one replica the breaker that was forced on the other', async () => {
      const [here, there] = [
        await signedIn('#/?search=team-35'),
        await signedIn('#/?search=TEAM-35', two),
      ];
      await here.page.bringToFront();
      await here.press('Force open', named(LONG_MODEL));
      await there.page.bringToFront();
      await there.see(/Forced open[^]*Nobody in the last minute/, STATUS);
      expect(await there.count('.route')).toBe(1);
      await there.press('Reset', named(LONG_MODEL));
      await there.see('Idle', named(LONG_MODEL));
    });

    it('finds a request by its id, or by a filter', async () => {
      const { id } = await ask(
        two,
        'key-0',
        { model: 'nowhere' },
        { 'x-request-id': 'ticket/7 & more' },
      );
      const tab = await signedIn('#/requests');
      await tab.fill('Request id', 'ticket/7 & more');
      await tab.press('Find');
      await tab.see(new RegExp(`${id}[^]*404 rejected`));
      await tab.press('Requests');
      await tab.fill('Key', MARKUP);
      await tab.press('refused');
      await tab.press('Show');
      await waitFor(async () => (await rowsOf(tab, 'Requests')).length === 1);
      expect(await tab.count('main img')).toBe(0);
    });

    it('pages through keys, and makes, changes, rotates and revokes one for the fleet', async () => {
      const tab = await signedIn('#/keys');
      await tab.see(/app-001\s+active\s+acme[^]*\$0\.10 of \$5\.00 a day[^]*1,000 in all/);
      await tab.press('Next page');
      await tab.see('app-099');

      await tab.press('New key');
      await tab.fill('Name', 'made/here?');
      await tab.fill('Budget in USD', '20');
      await tab.press('Make the key');
      await tab.see('US dollars a day or a month', '[role=alert]');
      await tab.fill('Budget in USD', '2/day, 1,000/month');
      await tab.fill('Requests', '60/min burst 7');
      await tab.press('Make the key');
      const secret = () => waitFor(() => tab.page.$eval('.secret', (input) => input.value));
      const first = await secret();
      expect(await me(two, first)).toMatchObject({
        limits: [{ limit: 7 }],
        budgets: [{ limitUsd: 2 }, { limitUsd: 1000 }],
      });

      await tab.fill('Name contains', 'made');
      await tab.press('Find');
      await tab.press('made/here?');
      // The page before has a field of the same name.
      await tab.see('Rotation');
      await tab.fill('Budget in USD', '3/day');
      await tab.press('Save');
      await tab.see('Saved on every replica');
      expect(await me(two, first)).toMatchObject({
        limits: [{ limit: 7 }],
        budgets: [{ limitUsd: 3 }],
      });
      await tab.fill('The old value lasts for', '0s');
      await tab.press('Rotate');
      const second = await secret();
      expect([await statusesOf([two], first), await statusesOf([two], second)]).toEqual([
        [401],
        [200],
      ]);

      await tab.press('Revoke');
      expect(await statusesOf([two], second)).toEqual([200]);
      await tab.page.keyboard.press('Enter');
      await tab.see('revoked', '.facts');
      expect(await statusesOf([two], second)).toEqual([401]);
      await tab.press('Fleet');
      await tab.see(/key\.revoke\s+made\/here\?/);
    });

    it("changes a tenant's budget, keeps the limits that it does not show, and overwrites no tenant by adding one", async () => {
      const tab = await signedIn('#/tenants');
      await tab.press('New tenant');
      await tab.fill('Name', 'ACME');
      await tab.press('Add the tenant');
      await tab.see('Another tenant has this name');
      await tab.fill('Name', 'globex');
      await tab.press('Add the tenant');
      await tab.see('Tenant globex');
      await tab.press('Remove');
      await tab.page.keyboard.press('Enter');
      await tab.press('acme');
      await tab.see('Tenant acme');
      await tab.fill('Budget in USD', '950/month');
      await tab.press('Save');
      await tab.see('of $950.00 a month');
      expect((await admin(two, 'tenants')).body.tenants).toMatchObject([
        { limits: { spend: '950/month', priority: 'normal' } },
      ]);
    });

    describe('the playground', () => {
      async function send(behaviour, replica = one) {
        simulator.script('b', { ...TEN_CENTS, ...behaviour });
        const tab = await signedIn('#/playground', replica);
        await tab.fill('Route', 'team-1');
        await tab.fill('Caller key', 'web-key');
        await tab.press('Send');
        return tab;
      }

      it('streams an answer as text, keeps the focus, and then shows its calls', async () => {
        const tab = await send({
          text: `${MARKUP} and a few more words to the end`,
          chunkDelayMs: 200,
        });
        expect(await tab.see('<img', 'blockquote')).not.toContain('the end');
        await tab.see(/Answered by us\.[^]*the end[^]*1 provider call · \$0\.10/);
        expect([await tab.focused(), await tab.count('main img')]).toEqual(['Send', 0]);
        await tab.fill('Caller key', 'wrong');
        await tab.press('Send');
        await tab.see('Refused with 401');
      });

      it.each([
        ['length', 'reached its token cap'],
        ['content_filter', 'content filter stopped it'],
      ])("notes an answer that ends in %s, and the model's notice", async (finish, note) => {
        await (
          await send({ finish })
        ).see(new RegExp(`not whole.*${note}[^]*From the spare account`), '.reply');
      });

      it("forgets the caller's key when the admin key stops working", async () => {
        const tab = await send({});
        await tab.see('Answered by');
        await one.reload({
          ...company.config,
          auth: { ...company.config.auth, adminKey: 'another+admin/key=' },
        });
        await tab.see('The admin key is not valid.');
        await one.reload(company.config);
        await tab.fill('Admin key', ADMIN_KEY);
        await tab.press('Open the console');
        await tab.see('Caller key');
        expect(await tab.page.$eval('[name=key]', ({ value }) => value)).toBe('');
        await tab.press('Sign out');
        await tab.see('Sign in');
        expect(await tab.page.evaluate('sessionStorage.length')).toBe(0);
      });

      it('says that no answer arrived when its replica is killed, which the others then show as silent', async () => {
        const third = await startGateway(company.config);
        const calls = simulator.calls('b').length;
        const tab = await send({ fault: 'silence' }, third);
        await waitFor(() => simulator.calls('b').length > calls);
        await third.kill();
        await tab.see(/No answer arrived[^]*may have got the request/, '.reply');
        await (
          await signedIn('#/fleet')
        ).see(/Serving[^]*Serving[^]*Silent for/, named('Replicas'));
      });
    });

    it('does not try a throttled key again', async () => {
      await Promise.all(
        times(21, () =>
          fetch(`${one.opsUrl}/admin/overview`, { headers: { authorization: 'Bearer wrong' } }),
        ),
      );
      const tab = await open(`${one.opsUrl}/#key=wrong`);
      await tab.see(/Sign in[^]*Too many log-ins/);
      const tries = [];
      tab.page.on(
        'request',
        (request) => request.url().includes('/admin/') && tries.push(request.url()),
      );
      await new Promise((resolve) => setTimeout(resolve, 2500));
      expect(tries).toEqual([]);
    });

    it('says when Redis is down, and that an action did not reach the fleet', async () => {
      const tab = await signedIn();
      await tab.see("The breakers are the whole fleet's.");
      await company.redis.kill();
      await tab.see(/Redis\s+Down[^]*share of the limits/, STATUS);
      await tab.see("The breakers are this replica's own.");
      await tab.press('Force open', named('a'));
      await tab.see('the fleet may not have this change');
    });
  },
);
