import { hash } from 'node:crypto';
import { ensurePackages } from '../../scripts/tools.js';

const PACKAGES = [
  '@openai/codex@0.183.0',
  '@anthropic-ai/claude-code@2.1.361',
  '@google/gemini-cli@0.72.0',
  '@openai/agents@0.20.0',
  'ai@7.1.30',
  '@ai-sdk/openai@4.0.149',
  '@ai-sdk/anthropic@4.0.135',
  'zod@4.7.4',
];

/** Gives the folder that holds their `node_modules`. */
export const installAgents = () =>
  ensurePackages(`agents-${hash('sha1', PACKAGES.join()).slice(0, 8)}`, PACKAGES);
