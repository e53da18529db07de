/** A failure whose message says it all, so that no stack is shown. */
export class CommandError extends Error {}
