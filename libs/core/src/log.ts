type Fields = Readonly<Record<string, unknown>>;

/** JSON lines. Fields never hold a key, a prompt or a provider's error text. */
export abstract class Log {
  abstract info(fields: Fields, message: string): void;
  abstract warn(fields: Fields, message: string): void;
  abstract error(fields: Fields, message: string): void;
}
