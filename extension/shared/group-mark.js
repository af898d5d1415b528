/** Starts the title of every tab group made for an agent, so that those left by a crash can be found again. */
export const GROUP_MARK = '◆ ';
