import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { readProjectFile } from '../support/index.js';
import { inRepo, SETUP_TIMEOUT_MS, tool } from './support/commands.js';

const unitTests = 'test/deploy/alerts.test.yaml';
const { rules } = parse(readProjectFile('helm/seawall/files/alerts.yaml')).groups[0];
const names = rules.map(({ alert }) => alert);

describe('the alerts', () => {
  it(
    'pass their unit tests in promtool',
    async () => {
      expect(await tool('promtool', ['test', 'rules', inRepo(unitTests)])).toContain('SUCCESS');
    },
    SETUP_TIMEOUT_MS,
  );

  it('are each seen both firing and quiet in those tests', () => {
    const checks = parse(readProjectFile(unitTests)).tests.flatMap((test) => test.alert_rule_test);
    for (const firing of [true, false]) {
      const seen = checks.filter(({ exp_alerts }) => exp_alerts.length > 0 === firing);
      expect(new Set(seen.map(({ alertname }) => alertname))).toEqual(new Set(names));
    }
  });

  it('each link to a section of their own in the runbook', () => {
    expect(readProjectFile('docs/runbook.md').match(/(?<=^## )Seawall\w+$/gm)).toEqual(names);
    for (const { alert, annotations } of rules) {
      expect(annotations.runbook_url).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
    }
  });
});
