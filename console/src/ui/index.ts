/** The light components. Import `Answer`, `Chart`, `Graph`, `CodeEditor` and `VirtualList` by name. */
export * from "./approval";
export * from "./Badge";
export * from "./Button";
export * from "./Dialog";
export * from "./Diff";
export * from "./fields";
export * from "./layout";
export * from "./Score";
export * from "./Stale";
export * from "./states";
export * from "./Table";
export * from "./Tabs";
export * from "./Thumbs";
export * from "./text";
export * from "./toast";
