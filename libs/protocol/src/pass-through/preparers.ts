import type { PassThroughPreparers } from '../codec.js';
import { prepareCompletions } from './completions.js';
import { prepareImages } from './images.js';
import { prepareModeration } from './moderation.js';
import { prepareRerank } from './rerank.js';
import { prepareSpeech } from './speech.js';
import { prepareTranscription } from './transcription.js';

/** For the dialects whose providers may have these APIs beside them. */
export const PASS_THROUGH_PREPARERS: PassThroughPreparers = {
  completions: prepareCompletions,
  image_edits: prepareImages,
  images: prepareImages,
  moderation: prepareModeration,
  rerank: prepareRerank,
  speech: prepareSpeech,
  transcription: prepareTranscription,
};
