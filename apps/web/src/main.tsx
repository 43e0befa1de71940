import '@fontsource-variable/inter/wght.css';
import './theme/scales.css';
import './theme/colors.css';
import './theme/base.css';
import { RouterProvider } from '@tanstack/react-router';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { router } from './app/router.ts';
import { startSession } from './session/session-store.ts';
import { startTheme } from './theme/theme-store.ts';

startTheme();
startSession();

const root = document.querySelector('#root');
if (!root) throw new Error('index.html has no #root element');
createRoot(root).render(
  <StrictMode>
    <RouterProvider router={router} />
  </StrictMode>,
);
