type LogFields = Readonly<Record<string, unknown>>;

/** JSON lines. Fields never hold a key, a prompt or a provider's error text. */
export abstract class Log {
  abstract info(fields: LogFields, message: string): void;
  /** A request's line. Its fields come as JSON, since its record needs that text too. */
  abstract request(fields: string): void;
  abstract warn(fields: LogFields, message: string): void;
  abstract error(fields: LogFields, message: string): void;
}
