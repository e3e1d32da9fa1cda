import { setUp } from './environment.mjs';
import { main } from './tools.mjs';

await main(() => setUp({ development: true }));
