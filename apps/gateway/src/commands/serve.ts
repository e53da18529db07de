import { parseConfig, readConfigText } from '#config';
import { runGateway } from '../gateway.js';
import { listenOverride, type ListenOptions } from './listen-options.js';

export async function serve(options: ListenOptions & { config: string }): Promise<void> {
  const source = {
    path: options.config,
    text: await readConfigText(options.config),
    override: listenOverride(options),
  };
  await runGateway(parseConfig(source.text, process.env, source.override), { source });
}
