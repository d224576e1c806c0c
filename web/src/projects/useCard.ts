import { useQuery } from "@tanstack/react-query";
import type { Card } from "../api/schema";
import { useWorkplace } from "../shell/workplace";
import { cardsQuery } from "./chats";

/** Where the window's chat stands. */
export function useCard(): Card | undefined {
  const { ids } = useWorkplace();
  return useQuery(cardsQuery(ids.project)).data?.find((card) => card.chat.id === ids.chat);
}
