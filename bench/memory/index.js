import { abortedStreams } from './aborted-streams.js';
import { openStreams } from './open-streams.js';
import { slowReader } from './slow-reader.js';
import { soak } from './soak.js';
import { storedKeys } from './stored-keys.js';

/** Runs that watch a fresh Seawall's memory. Each gives rows for the table of goals. */
export const MEMORY_RUNS = {
  'open-streams': openStreams,
  'slow-reader': slowReader,
  'aborted-streams': abortedStreams,
  'stored-keys': storedKeys,
  soak,
};
