/** The light components. Import `Chart`, `Graph`, `CodeEditor` and `VirtualList` by name. */
export * from "./Answer";
export * from "./Badge";
export * from "./Button";
export * from "./Dialog";
export * from "./Diff";
export * from "./fields";
export * from "./layout";
export * from "./states";
export * from "./Table";
export * from "./Tabs";
export * from "./text";
export * from "./toast";
