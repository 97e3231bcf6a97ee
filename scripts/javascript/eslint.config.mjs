import js from "@eslint/js";

const NO_MARKUP = "Users' text must never become markup: use element() of dom.js.";

export default [
    js.configs.recommended,
    {
        rules: {
            "no-undef": "off", // tsc checks that, and knows the browser's names
            "no-shadow": "error",
            "no-eval": "error",
            "prefer-const": "error",
            eqeqeq: "error",
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
                    property,
                    message: NO_MARKUP,
                })),
            ],
        },
    },
];
