import { describeOutagesOf } from './outages.js';

// Gemini sends nothing while it thinks, so by default a hang is told from thought only after three minutes.
describeOutagesOf('gemini', { timeouts: { firstToken: '1s' } });
