/** Something that the fleet's operators should hear of. */
export interface Notice {
  readonly event:
    'budget' | 'breaker_opened' | 'breaker_closed' | 'account_refused' | 'config_ignored';
  /** The same on each replica that sees this event. */
  readonly id: string;
  /** How long another notice with this id counts as a repeat. */
  readonly quietMs: number;
  /** Plain sentences. Like `fields`, they hold no secret and no prompt. */
  readonly text: string;
  readonly fields: Readonly<Record<string, unknown>>;
}

export abstract class Notices {
  /** Whether the config names anyone to tell. */
  abstract readonly isOn: boolean;
  /** Returns at once, and never throws. */
  abstract send(notice: Notice): void;
}
