question: Does any signal foretell the move of the day?
responsible: You
