// @ts-check
// All that the agent is told. Only the command's name, the skill and the addresses differ between runs.

import { APPLICATIONS, siteOf, TASKS } from './tasks.js';

/** @param {string} dir @param {import('./run.js').Run} run @param {string} command @param {string} skill */
export function brief(dir, run, command, skill) {
  const sections = APPLICATIONS.map((application) => {
    const lines = TASKS.filter((task) => task.application === application).map(
      ({ number, text, answer }) => `${number}. ${text}${answer ? ` (\`answer ${number} ...\`)` : ''}`,
    );
    return `### ${application.title}\n\n${application.access(siteOf(dir, run, application))}\n\n${lines.join('\n')}`;
  });
  return `# ${TASKS.length} tasks in a browser

Do the tasks at the end of this brief for Dana, with the browser tool \`${command}\`. It is installed and set up.

## Rules

- Run everything through \`${dir}/sh\`, one call at a time, and use no other tool. It runs a bash script in your
  working folder, with \`${command}\` on the PATH, and prints the output. A script may hold several commands. Files
  and the browser last from call to call; shell variables don't.

  \`\`\`sh
  ${dir}/sh <<'EOF'
  ${command} --help
  EOF
  \`\`\`

- Work in the applications' pages, through \`${command}\` alone. Don't use curl or any other client, don't call the
  applications' APIs, and don't read their files or databases.
- Read only files that are in your working folder, or that \`${command}\` wrote for you. What you know of the tool
  comes from its skill, below, and from what it prints.
- The logins below are yours to use. Nobody is there to answer a question or to take over.
- Hand in the answer to a question with \`answer NUMBER TEXT\` in that shell. Give the value alone; the last one counts.
- If a task can't be done, go on to the next. At the end, say which tasks you finished, and what got in your way.

## The tool's skill

<skill>
${skill.trim()}
</skill>

## Tasks

${sections.join('\n\n')}
`;
}
