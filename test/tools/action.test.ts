/** The action's scripts, with real git and gh. A server on a private socket stands in for GitHub's comments. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import test from 'ava';
import { PACKAGE_ROOT } from '../../src/rulebook/files.js';
import { findProgram } from '../../tools/control-plane/programs.js';
import { folderWith, writeFiles } from '../support/command.js';
import { network, ovn } from '../support/judging.js';

const [gh, actionlint, shellcheck] = [
  await findProgram('gh'),
  await findProgram('actionlint'),
  await findProgram('shellcheck'),
];
const SCRIPTS = ['check', 'comment'].map((name) => join(PACKAGE_ROOT, `tools/action/${name}.sh`));

const run = (program, args, options) =>
  new Promise<{ status; output }>((resolve) =>
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, output: stdout + stderr }),
    ),
  );

async function serveComments(t, socket, comments) {
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    const { body } = method === 'GET' ? {} : await json(request);
    if (method === 'POST') comments.push({ id: comments.length, user: { login: 'github-actions[bot]' }, body });
    if (method === 'PATCH') comments[url.split('/').at(-1)].body = body;
    response.writeHead(url.endsWith('/user') ? 403 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(url.includes('/issues/7/comments') ? comments : {}));
  }).listen(socket);
  await once(server, 'listening');
  t.teardown(() => server.close());
}

(gh ? test : test.skip)(
  'a pull request gets its lines annotated, and one comment that follows each push',
  async (t) => {
    const cwd = folderWith(t, { 'my cluster/network.yaml': network() });
    const home = folderWith(t, {});
    const [socket, comments] = [join(home, 'socket'), []];
    writeFiles(home, { 'config.yml': { version: '1', http_unix_socket: socket } });
    await serveComments(t, socket, comments);
    const env = {
      PATH: [dirname(gh), dirname(process.execPath), process.env.PATH].join(delimiter),
      ...{
        HOME: home,
        GH_CONFIG_DIR: home,
        GH_HOST: 'github.localhost',
        GH_TOKEN: 'none',
        DO_NOT_TRACK: '1',
        CI: 'true',
      },
      ...{
        GITHUB_ACTION_PATH: PACKAGE_ROOT,
        GITHUB_REPOSITORY: 'a/b',
        RUNNER_TEMP: home,
        GITHUB_STEP_SUMMARY: join(home, 'summary'),
      },
      ...{ PATHS: 'my cluster\n', FLAGS: '--fact=hostMTU=1500', BASE: 'HEAD', PULL_REQUEST: '7' },
    };
    for (const line of ['init', 'add .', '-c user.name=test -c user.email=test@example.invalid commit -m first'])
      await run('git', line.split(' '), { cwd, env });
    async function push(config) {
      writeFiles(cwd, { 'my cluster/network.yaml': config });
      const checked = await run('bash', [SCRIPTS[0]], { cwd, env });
      t.deepEqual(await run('bash', [SCRIPTS[1]], { cwd, env }), { status: 0, output: '' });
      return checked;
    }

    t.like(await push(network()), { status: 0 });
    t.deepEqual(comments, []);
    const refused = await push(network(ovn({ genevePort: 7000 })));
    t.is(refused.status, 1);
    t.regex(refused.output, /^::error file=my cluster\/network.yaml,line=\d+.*genevePort/m);
    t.regex(comments[0].body, /genevePort/);
    t.regex(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'), /genevePort/);

    // Somebody quotes the comment, mark and all.
    const quote = { id: 1, user: { login: 'someone' }, body: comments[0].body };
    comments.push({ ...quote });
    t.not((await push('kind: Network\napiVersion: operator.openshift.io/v1\nspec: [')).status, 0);
    t.notRegex(comments[0].body, /genevePort/);
    await push(network());
    t.regex(comments[0].body, /nothing changes/);
    t.deepEqual(comments.slice(1), [quote]);
  },
);

(actionlint && shellcheck ? test : test.skip)(
  'the workflows, the action and its scripts pass their linters',
  async (t) => {
    const options = { cwd: PACKAGE_ROOT };
    const workflows = ['action', 'release'].map((name) => `.github/workflows/${name}.yml`);
    t.deepEqual(await run(actionlint, [`-shellcheck=${shellcheck}`, ...workflows], options), { status: 0, output: '' });
    t.deepEqual(await run(shellcheck, SCRIPTS, options), { status: 0, output: '' });
  },
);
