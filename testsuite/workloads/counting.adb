--  Calls Counting.Tally.Add_One 1000 times.
procedure Counting is
   package Tally is
      procedure Add_One;
   end Tally;

   package body Tally is
      Count : Integer := 0;

      procedure Add_One is
      begin
         Count := Count + 1;
      end Add_One;
   end Tally;
begin
   for I in 1 .. 1000 loop
      Tally.Add_One;
   end loop;
end Counting;
