import type { ComponentChildren, VNode } from 'preact';

import './layout.css';

interface Props {
  narrow?: boolean;
  /** What stands in the header beside the name. */
  controls?: ComponentChildren;
  children: ComponentChildren;
}

/** The header, main area and footer of every page. */
export function Layout({ narrow, controls, children }: Props): VNode {
  return (
    <div class={narrow ? 'layout narrow' : 'layout'}>
      <header>
        <span class="brand">
          <img src="icon.svg" alt="" width={26} height={26} />
          Quorate wallet
        </span>
        {controls}
      </header>
      <main>{children}</main>
      <footer>Quorate is unaudited. Keep nothing of value in this wallet.</footer>
    </div>
  );
}
