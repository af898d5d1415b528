// Prints one package's manifest, for scripts/package, which describes the release in the environment.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';

const { VERSION: version, PLATFORMS = '', REPOSITORY, DOWNLOADS } = process.env;
const platforms = PLATFORMS.split('\n');
const name = 'tabwarden';
const description = 'Lets many local AI agents work in your own Chrome while you stay in charge';
const author = { name: 'The Tabwarden contributors' };
const about = { name, version, description, author, license: 'MIT OR Apache-2.0', homepage: REPOSITORY || undefined };
const repository = REPOSITORY ? { type: 'git', url: `git+${REPOSITORY}.git` } : undefined;
const registryName = REPOSITORY ? `io.github.${REPOSITORY.split('/').at(-2)}/${name}` : undefined;
const keywords = ['mcp', 'browser', 'chrome', 'agents'];
const serverArguments = ['mcp', '--brief'];
const transport = { type: 'stdio' };

/** @param {string} file */
const addressOf = (file) => `${DOWNLOADS}/${basename(file)}`;
/** @param {string} file */
const digestOf = (file) => createHash('sha256').update(readFileSync(file)).digest('hex');

/** @type {Record<string, (argument: string) => object>} */
const manifests = {
  npm: () => ({
    ...about,
    repository,
    keywords,
    // The MCP registry takes this as proof that the package is the server's.
    mcpName: registryName,
    bin: { [name]: 'npm.cjs' },
    engines: { node: '>=18' },
    // Only those that are packed with it, so that npm never fetches a name that may be a stranger's.
    optionalDependencies: Object.fromEntries(platforms.map((platform) => [`${name}-${platform}`, version])),
  }),

  'npm-binary': (platform) => {
    const [os, cpu] = platform.split('-');
    return {
      ...about,
      name: `${name}-${platform}`,
      description: `Tabwarden's binary for ${platform}`,
      repository,
      os: [os],
      cpu: [cpu],
      libc: os === 'linux' ? ['glibc'] : undefined,
      preferUnplugged: true,
    };
  },

  bundle: () => ({
    manifest_version: '0.3',
    ...about,
    display_name: 'Tabwarden',
    icon: 'icon.png',
    keywords,
    server: {
      type: 'node',
      entry_point: 'bundle.cjs',
      mcp_config: { command: 'node', args: [`\${__dirname}/bundle.cjs`, ...serverArguments] },
    },
    tools_generated: true,
    compatibility: { platforms: [...new Set(platforms.map((platform) => platform.split('-')[0]))] },
  }),

  server: (bundle) => ({
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: registryName,
    title: 'Tabwarden',
    description,
    version,
    repository: { url: REPOSITORY, source: 'github' },
    packages: [
      {
        registryType: 'npm',
        identifier: name,
        version,
        transport,
        packageArguments: serverArguments.map((value) => ({ type: 'positional', value })),
      },
      { registryType: 'mcpb', identifier: addressOf(bundle), fileSha256: digestOf(bundle), transport },
    ],
  }),

  plugin: () => ({ ...about, keywords, mcpServers: { [name]: { command: name, args: serverArguments } } }),

  marketplace: (plugin) => ({
    name,
    description,
    owner: author,
    plugins: [{ name, description, source: { source: 'archive', url: addressOf(plugin), sha256: digestOf(plugin) } }],
  }),
};

const [kind, argument] = process.argv.slice(2);
console.log(JSON.stringify(manifests[kind](argument), null, 2));
