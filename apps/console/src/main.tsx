import { render } from 'preact';
import 'uplot/dist/uPlot.min.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/chains.css';
import './styles/panels.css';
import { takeKeyFromLink } from './api/session.js';
import { App } from './app.js';

addEventListener('hashchange', takeKeyFromLink);
takeKeyFromLink();
render(<App />, document.body);
