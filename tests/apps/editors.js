import { registerRichText } from '@lexical/rich-text';
import { basicSetup, EditorView as CodeMirror } from 'codemirror';
import { $getRoot, createEditor } from 'lexical';
import { baseKeymap } from 'prosemirror-commands';
import { keymap } from 'prosemirror-keymap';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView as ProseMirror } from 'prosemirror-view';

const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));

const prose = new ProseMirror(add('div'), {
  state: EditorState.create({ schema, plugins: [keymap(baseKeymap)] }),
  attributes: { 'aria-label': 'ProseMirror', role: 'textbox', style: 'white-space: pre-wrap' },
});

const lexical = createEditor({ onError: console.error });
lexical.setRootElement(add('div', { contentEditable: 'true', ariaLabel: 'Lexical', role: 'textbox' }));
registerRichText(lexical);

const code = new CodeMirror({
  parent: add('div'),
  doc: 'old',
  extensions: [basicSetup, CodeMirror.contentAttributes.of({ 'aria-label': 'CodeMirror' })],
});

// What each editor's own model holds, whatever its DOM shows.
const models = () => ({
  ProseMirror: prose.state.doc.textBetween(0, prose.state.doc.content.size, '\n', '\n'),
  Lexical: lexical.getEditorState().read(() =>
    $getRoot()
      .getChildren()
      .map((block) => block.getTextContent())
      .join('\n'),
  ),
  CodeMirror: code.state.doc.toString(),
});
add('button', {
  textContent: 'Save',
  onclick: () => fetch('/saved', { method: 'POST', body: JSON.stringify(models()) }),
});
