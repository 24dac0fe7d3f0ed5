import { ThumbsDown, ThumbsUp } from "lucide-preact";
import { useState } from "preact/hooks";
import { post } from "~/api/client";
import { may } from "~/api/session";
import { useAction } from "~/lib/load";
import { Button, toast, toastError } from "~/ui";

/** `of` is the path of an answer or a verdict. */
export function Thumbs({ of }: { of: string }) {
  const [given, setGiven] = useState<string>();
  const rate = useAction(async (rating: string) => {
    if (rating === given) return;
    await post(`${of}/feedback`, { rating });
    setGiven(rating);
    toast("Your rating is in the graph.");
  }, toastError);
  if (!may("run")) return null;
  return (
    <>
      {Object.entries({ up: ThumbsUp, down: ThumbsDown }).map(([rating, icon]) => (
        <Button
          key={rating}
          small
          variant="ghost"
          icon={icon}
          label={`Thumbs ${rating}`}
          pressed={given === rating}
          onClick={() => rate.run(rating)}
        />
      ))}
    </>
  );
}
