/** `npm run bench [-- PART…]`. docs/performance.md has the method. */
import { cpus } from 'node:os';

const PARTS = [
  'engine',
  'claims',
  'inputs',
  'repositories',
  'operator',
  'admission',
  'tenants',
  'scale',
  'guard',
  'rollout',
  'traffic',
];
const asked = process.argv.slice(2);
if (!asked.every((part) => PARTS.includes(part))) {
  console.error(`the parts are: ${PARTS.join(', ')}`);
  process.exit(2);
}
console.log(`Node ${process.version} on ${cpus().length} × ${cpus()[0].model}`);
for (const part of asked.length > 0 ? asked : PARTS) {
  console.log(`\n${part}`);
  await (await import(`./${part}.js`)).run();
}
