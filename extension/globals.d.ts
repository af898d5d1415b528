/** The reader that page/main.js puts in the extension's world of a page. */
declare var tabwarden: {
  answer(method: string, params: unknown, nextRef: number, cutMargin: number): Promise<string>;
  elementOf(ref: number): Element;
  noteChooserInput(input: Element): void;
};

/** Called by the core as it panics. */
declare var tabwardenPanicked: (place: string) => void;

/** What the tracker is to keep the page from. The core wraps its source in a function that takes this. */
declare const guards: { clipboard: boolean; forms: boolean; location: [latitude: number, longitude: number] | null };

/** From the debugger's console API, where that is in scope. */
declare const getEventListeners: ((target: EventTarget) => Record<string, unknown>) | undefined;

/** Written by the build, from wasm-core/src/web.rs. */
declare module '*/generated/core.js' {
  export interface Core {
    handle(event: string): void;
  }
  export function load(): ((options: { module_or_path: string }) => Promise<unknown>) & {
    Core: { new (worker: object, startup: string): Core; cdpEvents(): string[] };
  };
}
