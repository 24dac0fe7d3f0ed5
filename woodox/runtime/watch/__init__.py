"""The runtime's hold on a running task: budgets, people, perception and progress reports."""
