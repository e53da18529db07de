import { Command, InvalidArgumentError } from 'commander';
import { type SimulatorOptions, startSimulator } from './simulator.js';

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

const command = new Command('simulator')
  .description('Stands in for every type of provider, with faults on request.')
  .option('--port <number>', 'the port to listen on; 0 takes any free one', parsePort, 8090)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .parse();

const simulator = await startSimulator(command.opts<SimulatorOptions>()).catch((error: unknown) =>
  command.error(`error: ${(error as Error).message}`),
);
console.log(JSON.stringify({ msg: 'listening', url: simulator.url }));

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void simulator.close());
