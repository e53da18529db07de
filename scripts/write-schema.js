// Writes config.schema.json from the config's own definition. Run it after changing that.
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '#config';

const path = new URL('../config.schema.json', import.meta.url);
writeFileSync(path, `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
