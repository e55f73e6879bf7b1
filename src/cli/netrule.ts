#!/usr/bin/env node
const args = process.argv.slice(2);
const { main } = await (args[0] === 'check' ? import('./check-main.js') : import('./main.js'));
await main(args);
