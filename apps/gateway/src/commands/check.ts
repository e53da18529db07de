import { parseConfig, readConfigText } from '#config';

export async function check(path: string): Promise<void> {
  const { models, routes } = parseConfig(await readConfigText(path), process.env);
  console.log(`${path} is valid. Models: ${models.size}. Routes: ${routes.size}.`);
}
