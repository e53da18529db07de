import { createHash } from 'node:crypto';
import { Ollama } from 'ollama';
import { ensureTool } from '../../scripts/tools.js';
import { babblingModel } from './babbling-model.js';
import { onCleanup, tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { startProcess } from './process.js';

/** A real Ollama server that holds the babbling model. Its answers run to 8 words. */
export async function startOllama() {
  const host = `127.0.0.1:${await freePort()}`;
  const server = startProcess(await ensureTool('ollama'), ['serve'], {
    env: { HOME: tempDir(), OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1' },
  });
  // Only a server that is asked to stop also stops the process that runs its model.
  onCleanup(server.stop);
  const url = `http://${host}`;
  const client = new Ollama({ host: url });
  await server.until(() => client.version());

  const weights = babblingModel();
  const digest = `sha256:${createHash('sha256').update(weights).digest('hex')}`;
  const post = async (path: string, body: Buffer | string) => {
    const response = await fetch(url + path, { method: 'POST', body });
    if (!response.ok) throw new Error(`Ollama refused ${path}: ${await response.text()}`);
  };
  const model = 'babble';
  await post(`/api/blobs/${digest}`, weights);
  await post(
    '/api/create',
    JSON.stringify({
      model,
      files: { 'babble.gguf': digest },
      template: '{{ range .Messages }}{{ .Content }}\n{{ end }}',
      parameters: { num_predict: 8, num_thread: 1 },
      stream: false,
    }),
  );
  return { url, client, model };
}
