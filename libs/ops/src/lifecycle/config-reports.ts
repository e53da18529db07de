import { changesBetween, settingsIn, type ConfigReading, type FileSettings } from '#config';
import type { Notices } from '#core';
import { shortDigestOf } from '#redis';
import type { AuditTrail } from '../admin/audit-trail.js';

/** Kubernetes gives pods a changed file up to a few minutes apart. */
const QUIET_MS = 600_000;
const MOST_PROBLEMS = 5;

/** Tells the audit trail and the operators what became of a changed config file. */
export class ConfigReports {
  private settings: FileSettings;

  constructor(
    first: ConfigReading,
    private readonly audit: AuditTrail,
    private readonly notices: Notices,
  ) {
    this.settings = settingsIn(first);
  }

  applied(reading: ConfigReading): void {
    const before = this.settings;
    this.settings = settingsIn(reading);
    const changes = changesBetween(before, this.settings);
    if (Object.values(changes).flat().length === 0) return;
    void this.audit.add({ action: 'config.reload', changes });
  }

  /** `revoked` names what the file has taken away all the same. */
  ignored(text: string, allProblems: readonly string[], revoked: readonly string[]): void {
    const problems = allProblems.slice(0, MOST_PROBLEMS);
    void this.audit.add({ action: 'config.ignore', changes: { problems, revoked } });
    this.notices.send({
      event: 'config_ignored',
      id: shortDigestOf(JSON.stringify([text, problems])),
      quietMs: QUIET_MS,
      text: [
        'The changed config file is ignored, and a new replica could not start with it.',
        ...problems,
      ].join('\n'),
      fields: { problems, revoked },
    });
  }
}
