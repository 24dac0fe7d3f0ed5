import { ThumbsDown, ThumbsUp } from "lucide-preact";
import { useAction } from "~/lib/load";
import { Button } from "./Button";
import { toast, toastError } from "./toast";

interface Props {
  given?: string;
  small?: boolean;
  onRate: (rating: string) => Promise<unknown>;
}

export function Thumbs({ given, small, onRate }: Props) {
  const rate = useAction(async (rating: string) => {
    await onRate(rating);
    toast("Your rating is recorded.");
  }, toastError);
  return (
    <>
      {Object.entries({ up: ThumbsUp, down: ThumbsDown }).map(([rating, icon]) => (
        <Button
          key={rating}
          small={small}
          variant={small ? "ghost" : undefined}
          icon={icon}
          label={`Thumbs ${rating}`}
          pressed={given === rating}
          onClick={() => rate.busy || rating === given || rate.run(rating)}
        />
      ))}
    </>
  );
}
