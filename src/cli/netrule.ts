#!/usr/bin/env node
import { loadCached } from './cached.js';

const args = process.argv.slice(2);
const offlineCheck = args[0] === 'check' && !args.includes('--cluster');
const { main } = offlineCheck ? loadCached(import.meta.url) : await import('./main.js');
await main(args);
