# yaml-language-server: $schema=../../config.schema.json
# The gateway of `npm run demo`, whose two providers are simulated.
providers:
  openai: { type: openai, apiKey: simulated, baseUrl: '${OPENAI_URL}' }
  anthropic: { type: anthropic, apiKey: simulated, baseUrl: '${ANTHROPIC_URL}' }
routes:
  default: { models: [openai/gpt-6.2-sol, anthropic/claude-sonnet-5-6] }
