#!/usr/bin/env node
import { main } from './main.js';

await main(['lint', ...process.argv.slice(2)]);
